// A network as its author describes it: plain values, with nothing drawn yet. Names, units and defaults are
// NEST's (ms, mV, pA, pF).
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/base/names.h"

namespace spikehelm {

// Values outside [min, max] are drawn again, never moved to the limit.
struct Distribution {
  enum class Kind { normal, lognormal, uniform };
  Kind kind = Kind::normal;
  double mean = 0, std = 1;  // for a lognormal, those of its logarithm; unused by a uniform
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();

  auto operator<=>(const Distribution&) const = default;
};

using SynapseValue = std::variant<double, Distribution>;
using NeuronValue = std::variant<double, Distribution, std::vector<double>>;  // a list has one per neuron

// A spike_source is input, not a simulated neuron: it emits Population::input_spikes.
enum class NeuronKind { iaf_psc_exp, iaf_psc_alpha, iaf_psc_delta, spike_source };

struct NeuronParameters {
  NeuronValue C_m = 250.0, tau_m = 10.0, t_ref = 2.0;
  NeuronValue E_L = -70.0, V_reset = -70.0, V_th = -55.0, V_m = -70.0;
  NeuronValue I_e = 0.0, tau_syn_ex = 2.0, tau_syn_in = 2.0;

  // The order keys the random draws, so new parameters go last.
  static void fields(auto& self, auto&& visit) {
    visit("C_m", self.C_m);
    visit("tau_m", self.tau_m);
    visit("t_ref", self.t_ref);
    visit("E_L", self.E_L);
    visit("V_reset", self.V_reset);
    visit("V_th", self.V_th);
    visit("V_m", self.V_m);
    visit("I_e", self.I_e);
    visit("tau_syn_ex", self.tau_syn_ex);
    visit("tau_syn_in", self.tau_syn_in);
  }
};

// An independent Poisson train into each neuron.
struct PoissonDrive {
  double rate_hz = 0, weight = 1, delay_ms = 1;
};

// Acts like I_e in steps start / dt + 1 to stop / dt.
struct StepCurrent {
  double amplitude_pa = 0, start_ms = 0, stop_ms = 0;
  std::vector<uint32_t> neurons;  // ascending; empty for all
};

struct InputSpike {
  uint64_t step = 0;
  uint32_t neuron = 0;

  auto operator<=>(const InputSpike&) const = default;
};

struct Population {
  std::string name;  // "area/population"; a name with no slash is an area of its own
  uint32_t size = 0;
  NeuronKind neuron = NeuronKind::iaf_psc_exp;
  NeuronParameters params;
  std::vector<PoissonDrive> poisson;
  std::vector<StepCurrent> currents;
  std::vector<InputSpike> input_spikes;    // ascending; a repeat is emitted twice
  std::vector<uint32_t> recorded_neurons;  // ascending; their membrane potentials are written at every step
  double expected_rate_hz = 5;             // guides the first placement, and never changes a spike

  // Results name a neuron as the user's own files do. Several populations may be parts of one node
  // population.
  std::string node_population;     // empty if it is `name`
  std::vector<uint64_t> node_ids;  // ascending, one for each neuron; empty if they count from 0

  bool simulated() const { return neuron != NeuronKind::spike_source; }
  std::string area() const { return name.substr(0, name.find('/')); }
};

enum class Rule {
  fixed_total_number,
  fixed_indegree,
  fixed_outdegree,
  pairwise_bernoulli,
  all_to_all,
  one_to_one,
  from_file
};

struct ListedSynapse {
  uint32_t source = 0, target = 0;  // within their populations
  double weight = 1, delay_ms = 1;
};

struct Projection {
  uint32_t source = 0, target = 0;  // into Model::populations
  Rule rule = Rule::all_to_all;
  uint64_t count = 0;      // N, indegree or outdegree, by the rule
  double probability = 0;  // for pairwise_bernoulli
  bool allow_autapses = true, allow_multapses = true;
  SynapseValue weight = 1.0, delay_ms = 1.0;
  std::shared_ptr<const std::vector<ListedSynapse>> listed;  // for from_file
  double weight_scale = 1;  // a factor on `weight`; listed weights have theirs applied already
};

struct AreaPosition {
  std::string area;
  std::array<double, 3> mm{};  // x to the front, y upwards
};

struct Model {
  std::string name;
  std::string description;  // one sentence for people
  double dt_ms = 0.1;
  std::optional<double> duration_ms;  // used when the command line gives none
  std::vector<Population> populations;
  std::vector<Projection> projections;
  std::vector<AreaPosition> positions;
  std::vector<std::string> notes;  // what its reader ignored or assumed, for the user

  // Why this model's values may differ from those in a checkpoint of format 1, whose writer misread its
  // files.
  std::vector<std::string> corrections;
};

template <>
struct Names<NeuronKind> {
  static constexpr std::string_view what = "neuron model";
  static constexpr std::array all = {"iaf_psc_exp", "iaf_psc_alpha", "iaf_psc_delta", "spike_source"};
};

template <>
struct Names<Rule> {
  static constexpr std::string_view what = "rule";
  static constexpr std::array all = {"fixed_total_number", "fixed_indegree", "fixed_outdegree",
                                     "pairwise_bernoulli", "all_to_all",     "one_to_one",
                                     "from_file"};
};

}  // namespace spikehelm
