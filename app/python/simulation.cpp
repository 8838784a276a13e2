// The calls of spikehelm.Simulation.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "app/python/bindings.h"
#include "app/python/document.h"
#include "app/python/guarded_session.h"
#include "app/python/synapse_reading.h"
#include "engine/model/node_names.h"
#include "engine/network/current_shape.h"
#include "engine/output/run/report.h"
#include "engine/output/session/run_arguments.h"

namespace spikehelm::python {
namespace {

using namespace nb::literals;
using Time = std::optional<double>;  // in ms; empty for no limit
using GivenStates = std::vector<std::tuple<std::string, std::string, GivenArray<double>>>;

// A node population, with all its parts, or else one of the model's populations.
std::vector<uint32_t> find_parts(const Model& model, const std::string& name) {
  std::vector<uint32_t> parts;
  for (uint32_t p = 0; p < model.populations.size(); ++p) {
    if (node_population_of(model.populations[p]) == name) parts.push_back(p);
  }
  return parts.empty() ? std::vector{find_population(model, name)} : parts;
}

class BoundSimulation {
 public:
  BoundSimulation(const std::vector<std::string>& words, const std::optional<nb::dict>& model,
                  const std::shared_ptr<Communicator>& ranks, const std::filesystem::path& relay,
                  nb::object progress) {
    RunOptions options;
    options.relay_program = relay;
    cli::RelayChoices choices;
    cli::parse_arguments(cli::run_usage(options, choices, words), words);
    cli::complete_run_options(options, choices, false);
    const std::optional<TomlValue> document = model ? std::optional(to_document(*model)) : std::nullopt;
    guarded_ = std::make_unique<GuardedSession>(options, ranks, document ? &*document : nullptr,
                                                std::move(progress));
  }
  BoundSimulation(const BoundSimulation&) = delete;
  BoundSimulation& operator=(const BoundSimulation&) = delete;

  // A forked child has none of the threads that the destructor would wait for.
  ~BoundSimulation() {
    if (!guarded_->is_of_this_process()) std::ignore = guarded_.release();
  }

  GuardedSession& guarded() { return *guarded_; }

  // Returns why the run has ended, if it has.
  std::string run(Time duration_ms) {
    return get(fmt::format("run({})", duration_ms.value_or(-1)), [&] {
      refuse_after_end();
      const Config& config = simulation().config();
      if (!duration_ms && !config.duration_ms && !config.listen &&
          std::ranges::none_of(config.script, is_stop))
        duration_ms = session().default_duration_ms();
      if (!simulation().run(duration_ms)) guarded_->note_early_return();
      return simulation().controller().ended_by();
    });
  }

  std::string steer(const std::string& command) {
    return get(command, [&] { return to_json(simulation().apply(command)); });
  }

  void revise(const nb::dict& model, std::optional<uint64_t> seed, const GivenStates& states, bool restarts) {
    const TomlValue document = to_document(model);
    Revision revision{{}, seed, to_values(states), restarts};
    guarded_->perform("update()", [&] {
      revision.model = session().read_model(document);
      carry_out(std::move(revision));
    });
  }

  void revise_state(std::optional<uint64_t> seed, const GivenStates& states, bool restarts) {
    Revision revision{{}, seed, to_values(states), restarts};
    guarded_->perform("set_state() or reset()", [&] {
      revision.model = model();
      carry_out(std::move(revision));
    });
  }

  nb::tuple spikes(const std::string& name, Time start_ms, Time stop_ms) {
    return get("spikes()",
               [&] {
                 const auto [first, last] = steps_after(start_ms, stop_ms);
                 return recording().spikes(find_parts(model(), name), first, last);
               })
        .to_python();
  }

  double rate(const std::string& target, double start_ms, Time stop_ms) {
    return get("rate()", [&] {
      const auto [first, latest] = steps_after(std::max(start_ms, 0.0), stop_ms);
      const Step last = std::min(latest, simulation().now());
      const std::vector<uint32_t> populations = targets(target);
      double neurons = 0;
      for (const uint32_t p : populations) neurons += model().populations[p].size;
      if (last < first || neurons == 0) return std::nan("");
      const auto spikes = static_cast<double>(recording().count_spikes(populations, first, last));
      return 1000 * spikes / neurons / simulation().network().to_ms(last - first + 1);
    });
  }

  // One for each part of the node population that has the variable recorded.
  nb::list traces(const std::string& name, const std::string& variable, Time start_ms, Time stop_ms) {
    std::vector<TraceColumns> found = get("trace()", [&] {
      std::vector<uint32_t> parts = find_parts(model(), name);
      const auto is_recorded = [&](uint32_t p) { return !model().populations[p].recorded_neurons.empty(); };
      if (std::ranges::any_of(parts, is_recorded)) std::erase_if(parts, std::not_fn(is_recorded));
      const auto [first, last] = steps_after(start_ms, stop_ms);
      std::vector<TraceColumns> all;
      all.reserve(parts.size());
      for (const uint32_t p : parts) all.push_back(recording().trace(p, variable, first, last));
      return all;
    });
    nb::list all;
    for (TraceColumns& each : found) all.append(std::move(each).to_python());
    return all;
  }

  nb::object state(const std::string& population, const std::string& variable) {
    return to_numpy(get("state()", [&] {
      return gather_state(simulation().network(), simulation().backend(), simulation().plan().placement,
                          world(), find_population(model(), population), variable);
    }));
  }

  std::vector<uint32_t> find_projections(const std::string& source, const std::string& target) {
    return get("weights()", [&] {
      const std::vector<uint32_t> sources = find_parts(model(), source), ends = find_parts(model(), target);
      std::vector<uint32_t> found;
      for (uint32_t p = 0; p < model().projections.size(); ++p) {
        if (std::ranges::binary_search(sources, model().projections[p].source) &&
            std::ranges::binary_search(ends, model().projections[p].target))
          found.push_back(p);
      }
      if (found.empty())
        refuse("the model has no projection from {} to {}", in_quotes(source), in_quotes(target));
      return found;
    });
  }

  nb::tuple synapses(const std::vector<uint32_t>& projections) {
    return get("weights()",
               [&] {
                 SynapseColumns all;
                 const std::vector<uint32_t> own = tiles_owned(simulation().plan().placement, world().rank());
                 for (const uint32_t p : projections) {
                   if (p >= model().projections.size()) refuse("the model has no projection {}", p + 1);
                   read_synapses(simulation().network(), &simulation().backend(), p, own, all);
                 }
                 if (world().size() == 1) return all;
                 return SynapseColumns{
                     world().all_gather<int64_t>(all.sources), world().all_gather<int64_t>(all.targets),
                     world().all_gather<double>(all.weights), world().all_gather<double>(all.delays_ms)};
               })
        .to_python();
  }

  // In the steps that begin at the times from `start_ms` to `stop_ms`.
  nb::object current(const std::string& population, size_t index, double start_ms, double stop_ms) {
    return to_numpy(get("current()", [&] {
      const uint32_t p = find_population(model(), population);
      if (index >= model().populations[p].currents.size())
        refuse("{} has no current {}", in_quotes(population), index + 1);
      return mean_current(simulation().network(), p, index, step_at(start_ms) + 1, step_at(stop_ms) + 1);
    }));
  }

  void keep_spikes(const std::string& target, const std::optional<GivenArray<int64_t>>& node_ids) {
    guarded_->perform("keep_spikes()", [&] {
      std::vector<std::pair<uint32_t, std::optional<std::vector<uint32_t>>>> choices;
      for (const uint32_t p : targets(target))
        choices.emplace_back(p, node_ids ? std::optional(neurons_with(p, *node_ids)) : std::nullopt);
      for (const auto& [p, neurons] : choices) recording().keep_spikes(p, neurons);
    });
  }

  // With an interval, the spikes stay.
  void forget(const std::string& target, Time interval_ms) {
    guarded_->perform("forget()", [&] {
      std::optional<Step> stride;
      if (interval_ms) stride = step_at(*interval_ms);
      if (stride && (*stride == 0 || std::abs(simulation().network().to_ms(*stride) - *interval_ms) > 1e-9))
        refuse("the interval is {} ms, and must be a multiple of the step of {} ms", *interval_ms,
               model().dt_ms);
      for (const uint32_t p : find_targets(model(), target, SpikeSources::included))
        recording().forget(p, stride);
    });
  }

  std::filesystem::path listen(const std::filesystem::path& relay) {
    return get("listen()", [&] {
      refuse_after_end();
      try {
        session().listen(relay);
      } catch (const SharedFailure& failure) {
        throw InputError(failure.what());
      }
      guarded_->serve_viewers_when_idle();
      return session().listening_in();
    });
  }

  // Returns the report, on every rank.
  std::string finish() {
    return get("close()", [&] {
      if (!report_.empty()) return report_;
      const Summary summary = session().finish();
      session().stop_listening();
      return report_ = world().first_text(
                 world().is_root() ? report_json(summary, session().options().model, {}) : "");
    });
  }

  std::string digest() {
    return get("spike_digest", [&] {
      simulation().catch_up();
      return format_digest(simulation().digest());
    });
  }

  // What has ended the run, if it was no command.
  std::string trouble() {
    return get("run()", [&] {
      const std::optional<Fault>& fault = simulation().monitor().fault();
      return fault ? fault->text : simulation().controller().shortage();
    });
  }

  nb::dict describe() {
    std::vector<std::tuple<std::string, std::string, std::string, uint32_t, std::vector<uint64_t>,
                           std::vector<std::string>>>
        populations;
    RunInfo info;
    std::optional<std::filesystem::path> folder;
    Time end_ms;
    guarded_->perform("populations", [&] {
      info = simulation().info();
      if (RunRecorder* recorder = session().recorder()) folder = recorder->folder().path();
      if (simulation().config().duration_ms) end_ms = info.end_ms;
      for (const Population& each : model().populations) {
        std::vector<std::string> recorded = each.recorded_variables;
        if (!each.recorded_neurons.empty()) recorded.emplace(recorded.begin(), kPotentialName);
        populations.emplace_back(each.name, node_population_of(each), name_of(each.neuron), each.size,
                                 each.node_ids, recorded);
      }
    });
    nb::dict described;
    described["name"] = info.model;
    described["dt_ms"] = info.dt_ms;
    described["end_ms"] = end_ms;
    described["synapses"] = info.synapses;
    described["notes"] = info.notes;
    described["folder"] = folder;
    described["populations"] = populations;
    return described;
  }

 private:
  template <class Work>
  std::invoke_result_t<Work> get(std::string_view call, Work work) {
    std::invoke_result_t<Work> result{};
    guarded_->perform(call, [&] { result = work(); });
    return result;
  }

  static std::vector<StateValues> to_values(const GivenStates& states) {
    std::vector<StateValues> all;
    all.reserve(states.size());
    for (const auto& [population, variable, values] : states)
      all.push_back({population, variable, to_vector(values)});
    return all;
  }

  void carry_out(Revision revision) {
    const bool restarts = revision.restarts;
    revision.keeps_branch = session().recorder() != nullptr || simulation().config().listen;
    recording().follow_model(simulation().revise(std::move(revision)), restarts);
  }

  void refuse_after_end() {
    if (const std::string& cause = simulation().controller().ended_by(); !cause.empty())
      refuse("the run ended at {} ms, by {}", simulation().time_ms(),
             cause == "stop" ? "'stop' or close()" : "its " + cause);
  }

  // An area, `all` or a pattern leaves out the spike sources.
  std::vector<uint32_t> targets(const std::string& name) {
    const bool is_named = std::ranges::count(model().populations, name, &Population::name) > 0;
    return find_targets(model(), name, is_named ? SpikeSources::included : SpikeSources::excluded);
  }

  std::vector<uint32_t> neurons_with(uint32_t population, const GivenArray<int64_t>& node_ids) {
    std::vector<uint32_t> neurons;
    for (const int64_t id : to_vector(node_ids)) {
      const std::optional<uint32_t> neuron =
          id < 0 ? std::nullopt : neuron_with_id(model().populations[population], id);
      if (!neuron) refuse("{} has no neuron {}", in_quotes(model().populations[population].name), id);
      neurons.push_back(*neuron);
    }
    return neurons;
  }

  // The last step that is not later, with room for the rounding of a sum of times.
  Step step_at(double ms) {
    if (std::isnan(ms)) refuse("a time must be a number, and not NaN");
    return static_cast<Step>(std::clamp(ms, 0.0, limits::kDurationMs) / model().dt_ms + 1e-6);
  }

  std::pair<Step, Step> steps_after(Time start_ms, Time stop_ms) {
    return {!start_ms || *start_ms < 0 ? 0 : step_at(*start_ms) + 1, stop_ms ? step_at(*stop_ms) : kNever};
  }

  RunSession& session() { return guarded_->session(); }
  Simulation& simulation() { return guarded_->simulation(); }
  Recording& recording() { return guarded_->recording(); }
  const Model& model() { return simulation().network().model(); }
  const Communicator& world() { return simulation().world(); }

  std::unique_ptr<GuardedSession> guarded_;
  std::string report_;
};

// Each with whether it takes a value.
std::vector<std::pair<std::string, bool>> run_options() {
  RunOptions options;
  cli::RelayChoices choices;
  std::vector<std::pair<std::string, bool>> all;
  for (const cli::Option& option : cli::run_usage(options, choices, {}).options) {
    if (!option.is_positional()) all.emplace_back(option.name, !option.value.empty());
  }
  return all;
}

}  // namespace

void bind_simulation(nb::module_& module) {
  module.def("run_options", run_options);
  nb::class_<BoundSimulation>(module, "Simulation")
      .def(nb::init<const std::vector<std::string>&, const std::optional<nb::dict>&,
                    const std::shared_ptr<Communicator>&, const std::filesystem::path&, nb::object>(),
           "words"_a, "model"_a.none(), "ranks"_a, "relay"_a, "progress"_a)
      .def("run", &BoundSimulation::run, "duration_ms"_a.none())
      .def("steer", &BoundSimulation::steer)
      .def("revise", &BoundSimulation::revise, "model"_a, "seed"_a.none(), "states"_a, "restarts"_a)
      .def("revise_state", &BoundSimulation::revise_state, "seed"_a.none(), "states"_a, "restarts"_a)
      .def("spikes", &BoundSimulation::spikes, "name"_a, "start_ms"_a.none(), "stop_ms"_a.none())
      .def("rate", &BoundSimulation::rate, "target"_a, "start_ms"_a, "stop_ms"_a.none())
      .def("traces", &BoundSimulation::traces, "name"_a, "variable"_a, "start_ms"_a.none(),
           "stop_ms"_a.none())
      .def("state", &BoundSimulation::state)
      .def("find_projections", &BoundSimulation::find_projections)
      .def("synapses", &BoundSimulation::synapses)
      .def("current", &BoundSimulation::current)
      .def("keep_spikes", &BoundSimulation::keep_spikes, "target"_a, "node_ids"_a.none())
      .def("forget", &BoundSimulation::forget, "target"_a, "interval_ms"_a.none())
      .def("listen", &BoundSimulation::listen)
      .def("finish", &BoundSimulation::finish)
      .def("digest", &BoundSimulation::digest)
      .def("trouble", &BoundSimulation::trouble)
      .def("describe", &BoundSimulation::describe)
      .def("take_warnings", [](BoundSimulation& self) { return self.guarded().take_warnings(); })
      .def("interrupt", [](BoundSimulation& self) { self.guarded().interrupt(); })
      .def_prop_ro("time_ms", [](BoundSimulation& self) { return self.guarded().time_ms(); })
      .def_prop_ro("is_of_this_process",
                   [](BoundSimulation& self) { return self.guarded().is_of_this_process(); });
}

}  // namespace spikehelm::python
