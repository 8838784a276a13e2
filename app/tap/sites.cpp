#include "app/tap/sites.h"

#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace spikehelm::tap {
namespace {

struct Module {
  uintptr_t address = 0, base = 0;
  std::string path;  // empty for the program itself
};

// Unlike dladdr, this does not wait for a library that another thread is loading.
Module module_at(const char* address) {
  Module found{reinterpret_cast<uintptr_t>(address)};
  dl_iterate_phdr(
      [](dl_phdr_info* module, size_t, void* result) {
        Module& wanted = *static_cast<Module*>(result);
        for (size_t i = 0; i < module->dlpi_phnum; ++i) {
          const ElfW(Phdr)& segment = module->dlpi_phdr[i];
          if (segment.p_type != PT_LOAD ||
              wanted.address - module->dlpi_addr - segment.p_vaddr >= segment.p_memsz)
            continue;
          wanted = {wanted.address, module->dlpi_addr, module->dlpi_name};
          return 1;
        }
        return 0;
      },
      &found);
  return found;
}

bool is_fortran_binding(const char* address) {
  const std::string path = module_at(address).path;
  return path.find("/libmpi_mpifh") != std::string::npos || path.find("/libmpi_usempi") != std::string::npos;
}

bool is_routine_of(const char* address, Function function) {
  Dl_info symbol{};
  return dladdr(address, &symbol) == 0 || symbol.dli_sname == nullptr ||
         strcasestr(symbol.dli_sname, name_of(function).data()) != nullptr;
}

// The size of the caller's frame, or 0 if its own return address is not where x86-64 has it. Unwinding takes
// microseconds, but the size is the same at every call from one address.
uint32_t measure_frame(Caller caller) {
  struct Search {
    Caller caller;
    bool is_next = false;
    uint32_t bytes = 0;
  } search{caller};
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* state) {
        auto& [wanted, is_next, bytes] = *static_cast<Search*>(state);
        const uintptr_t address = _Unwind_GetIP(frame);
        const uintptr_t above = _Unwind_GetCFA(frame) - reinterpret_cast<uintptr_t>(wanted.stack);
        if (!is_next) {
          is_next = above == 0 && address == reinterpret_cast<uintptr_t>(wanted.address);
          return _URC_NO_REASON;
        }
        if (std::memcmp(wanted.stack + above - sizeof address, &address, sizeof address) == 0) bytes = above;
        return _URC_END_OF_STACK;
      },
      &search);
  return search.bytes;
}

SiteName name_of(const Site& site) {
  SiteName name{site.index, site.is_broken_down, Text<48>(name_of(site.function))};
  if (site.address == nullptr) return name;
  const Module module = module_at(site.address);
  const std::unique_ptr<char, decltype(&std::free)> path(
      realpath(module.path.empty() ? "/proc/self/exe" : module.path.c_str(), nullptr), std::free);
  name.module = Text<512>(path ? path.get() : module.path);
  name.offset = module.address - module.base - 1;  // within the call, and not after it
  return name;
}

}  // namespace

bool is_binding(const char* address) {
  return is_fortran_binding(address) || module_at(address).path.find("/mpi4py/") != std::string::npos;
}

Sites::Sites() {
  for (size_t function = 0; function < kFunctions; ++function) add(static_cast<Function>(function), {});
}

Site& Sites::add(Function function, Caller caller) {
  Site& site = sites_.next();
  site.address = caller.address;
  site.function = function;
  site.index = sites_.size();
  if (caller.address != nullptr && is_fortran_binding(caller.address)) {
    site.is_internal = !is_routine_of(caller.address, function);
    site.frame_bytes = measure_frame(caller);
  }
  return sites_.publish();
}

// Events and open calls must be in the report already, since their sites need names too.
void Sites::report(Report& report) {
  const auto introduce = [&](uint16_t index) {
    if (!std::exchange(is_named_[index], true)) report.names.push_back(name_of(sites_[index]));
  };
  for (const auto* events : {&report.events, &report.open}) {
    for (const Event& event : *events) introduce(event.site);
  }
  for (size_t index = 0; index < sites_.size(); ++index) {
    Site& site = sites_[index];
    const SiteTotals totals{site.index, site.count.take(), site.bytes.take(),
                            static_cast<Nanoseconds>(site.time.take())};
    if (totals.count == 0 && totals.bytes == 0 && totals.time == 0) continue;
    introduce(site.index);
    report.sites.push_back(totals);
  }
}

}  // namespace spikehelm::tap
