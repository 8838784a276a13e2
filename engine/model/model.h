// A network as its author describes it: plain values, with nothing drawn yet. Names, units and defaults are
// NEST's (ms, mV, pA, pF).
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/base/names.h"
#include "engine/dynamics/registry/registry.h"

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

// An independent Poisson train into each neuron. poisson_rate.h gives its rate in each step.
struct PoissonDrive {
  double rate_hz = 0, weight = 1, delay_ms = 1;
  double start_ms = 0;
  std::optional<double> stop_ms;
  std::vector<double> rate_times_ms, rate_values_hz;  // each rate holds from its time; rate_hz is then 0
  double amplitude_hz = 0, frequency_hz = 0, phase_degrees = 0;  // of a sine that is added to rate_hz
  std::optional<uint32_t> receptor;                              // as for a Projection

  bool varies() const { return start_ms > 0 || stop_ms || !rate_times_ms.empty() || amplitude_hz != 0; }
};

// Acts like I_e in steps start / dt + 1 to stop / dt. It is constant, unless one of the last three lines is
// used.
struct Current {
  double amplitude_pa = 0, start_ms = 0, stop_ms = 0;
  std::vector<uint32_t> neurons;                                // ascending; empty for all
  std::vector<double> amplitude_times_ms, amplitude_values_pa;  // each holds from its time
  double frequency_hz = 0, phase_degrees = 0, offset_pa = 0;    // of a sine with that amplitude
  double std_pa = 0, noise_dt_ms = 0;  // of noise around the amplitude, which each neuron draws so often
};

struct InputSpike {
  uint64_t step = 0;
  uint32_t neuron = 0;

  auto operator<=>(const InputSpike&) const = default;
};

struct Sheet;
struct SpatialRule;
class SynapseList;

struct Population {
  std::string name;  // "area/population"; a name with no slash is an area of its own
  uint32_t size = 0;
  const dynamics::NeuronModel* neuron = dynamics::default_neuron_model();
  std::map<std::string, NeuronValue, std::less<>> params;  // the others have the defaults of `neuron`
  std::vector<PoissonDrive> poisson;
  std::vector<Current> currents;
  std::vector<InputSpike> input_spikes;    // of a spike_source; ascending, and a repeat is emitted twice
  std::vector<uint32_t> recorded_neurons;  // ascending; their membrane potentials are written at every step
  double expected_rate_hz = 5;             // guides the first placement, and never changes a spike

  // Results name a neuron as the user's own files do. Several populations may be parts of one node
  // population.
  std::string node_population;     // empty if it is `name`
  std::vector<uint64_t> node_ids;  // ascending, one for each neuron; empty if they count from 0

  std::vector<std::string> recorded_variables;  // written for recorded_neurons beside the potential
  std::shared_ptr<const Sheet> sheet;           // where its neurons lie, if it is spatial
  std::optional<uint32_t> tile_size;            // otherwise it follows from the size of the whole model

  bool simulated() const { return neuron->simulated(); }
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

struct Projection {
  uint32_t source = 0, target = 0;  // into Model::populations
  Rule rule = Rule::all_to_all;
  uint64_t count = 0;      // N, indegree or outdegree, by the rule
  double probability = 0;  // for pairwise_bernoulli
  bool allow_autapses = true, allow_multapses = true;
  SynapseValue weight = 1.0, delay_ms = 1.0;
  std::shared_ptr<const SynapseList> listed;  // for from_file
  double weight_scale = 1;  // a factor on `weight`; listed weights have theirs applied already
  const dynamics::SynapseModel* synapse = dynamics::default_synapse_model();
  std::map<std::string, double, std::less<>> params;  // the others have the defaults of `synapse`
  std::optional<uint32_t> receptor;                   // NEST's receptor_type, if the target has ports
  bool record_weights = false;
  std::shared_ptr<const SpatialRule> spatial;  // if anything of it depends on distance
  std::optional<uint64_t> seed;  // takes the place of the run's seed and of its own place in the model

  bool operator==(const Projection&) const = default;

  // Whether its synapses come one by one as ListedSynapses, and not as codes for tables.
  bool is_listed() const { return rule == Rule::from_file || spatial != nullptr; }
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
struct Names<Rule> {
  static constexpr std::string_view what = "rule";
  static constexpr std::array all = {"fixed_total_number", "fixed_indegree", "fixed_outdegree",
                                     "pairwise_bernoulli", "all_to_all",     "one_to_one",
                                     "from_file"};
};

}  // namespace spikehelm
