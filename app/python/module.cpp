#include "app/python/bindings.h"
#include "engine/comm/shared_failure.h"

namespace spikehelm::python {
namespace {

namespace nb = nanobind;

// A message can quote bytes of a user's file that are no UTF-8.
void set_error(const char* type, std::string_view text) {
  const nb::object message = nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
  PyErr_SetObject(nb::module_::import_("spikehelm.errors").attr(type).ptr(), message.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*unused*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const nb::builtin_exception&) {
    throw;
  } catch (const SharedFailure& failure) {
    set_error(failure.status == kExitBadInput ? "InputError" : "SimulationError", failure.what());
  } catch (const InputError& error) {
    set_error("InputError", error.what());
  } catch (const std::runtime_error& error) {
    set_error("SimulationError", error.what());
  }
}

}  // namespace
}  // namespace spikehelm::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro's own signature
NB_MODULE(_engine, module) {
  using namespace spikehelm::python;
  // A notebook or a traceback often holds a simulation until the interpreter has ended.
  nanobind::set_leak_warnings(false);
  nanobind::register_exception_translator(translate);
  module.attr("version") = SPIKEHELM_VERSION;
  bind_ranks(module);
  bind_model(module);
  bind_simulation(module);
  bind_stored_run(module);
}
