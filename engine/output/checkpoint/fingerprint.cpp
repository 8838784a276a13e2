#include <bit>

#include "engine/base/hash.h"
#include "engine/model/currents.h"
#include "engine/model/parameters.h"
#include "engine/model/plasticity.h"
#include "engine/model/sheet.h"
#include "engine/model/spatial_rule.h"
#include "engine/model/synapse_list.h"
#include "engine/output/checkpoint/checkpoint_file.h"

namespace spikehelm {
namespace {

class Hasher {
 public:
  uint64_t value() const { return value_; }

  template <class... Values>
  void add(const Values&... values) {
    (take(values), ...);
  }

 private:
  template <class Whole>
  std::enable_if_t<std::is_integral_v<Whole> || std::is_enum_v<Whole>> take(Whole word) {
    value_ = hash_words(value_, word);
  }
  void take(double real) { take(std::bit_cast<uint64_t>(real)); }
  void take(const std::string& text) { take(hash_bytes(text)); }
  void take(const Distribution& d) { add(d.kind, d.mean, d.std, d.min, d.max); }
  void take(const InputSpike& spike) { add(spike.step, spike.neuron); }

  // Stored fingerprints hold only these four of a constant current.
  void take(const Current& c) {
    add(c.amplitude_pa, c.start_ms, c.stop_ms, c.neurons);
    if (is_constant(c)) return;
    add(c.amplitude_times_ms, c.amplitude_values_pa, c.frequency_hz, c.phase_degrees, c.offset_pa, c.std_pa,
        c.noise_dt_ms);
  }

  // Stored fingerprints hold only these three of a constant drive.
  void take(const PoissonDrive& d) {
    add(d.rate_hz, d.weight, d.delay_ms);
    if (d.varies()) add(d.start_ms, d.stop_ms.value_or(-1), d.rate_times_ms, d.rate_values_hz);
    if (d.amplitude_hz != 0) add(d.amplitude_hz, d.frequency_hz, d.phase_degrees);
    if (d.receptor.value_or(0) != 0) take(*d.receptor);
  }

  void take(const SynapseList& list) {
    take(list.size());
    list.for_each([this](const ListedSynapse& s) { add(s.source, s.target, s.weight, s.delay_ms); });
  }

  void take(const Point& point) { add(point[0], point[1], point[2]); }
  void take(const Sheet& s) {
    add(s.kind, s.dimensions, s.shape[0], s.shape[1], s.shape[2], s.extent, s.center, s.edge_wrap, s.points);
  }
  void take(const DistanceFunction& f) { add(f.kind, f.factor, f.offset, f.mean, f.width, f.min, f.max); }
  void take(const Mask& mask) { add(mask.radius, mask.inner_radius.value_or(-1)); }

  void take(const SpatialRule& rule) {
    const auto add_if_given = [this](const auto&... values) {
      ((values ? add(true, *values) : add(false)), ...);
    };
    if (rule.uses_distance()) add_if_given(rule.probability, rule.weight, rule.delay_ms, rule.mask);
  }

  void take(const Population& p) {
    if (p.sheet) take(*p.sheet);
    if (p.tile_size) take(*p.tile_size);
    add(p.name, p.size, place_in_registry(p.neuron), p.poisson, p.currents, p.input_spikes,
        p.recorded_neurons);
    if (!p.recorded_variables.empty()) take(p.recorded_variables);
    // Stored fingerprints hold ten parameters of every population, even of a spike source. Any later one
    // counts only where it differs from its default, so that a model can gain a parameter.
    constexpr size_t kAlwaysTaken = 10;
    const auto schema = (p.simulated() ? p.neuron : dynamics::default_neuron_model())->parameters;
    for (size_t i = 0; i < schema.size(); ++i) {
      const NeuronValue value = value_of(p, schema[i]);
      if (i < kAlwaysTaken) {
        take(value);
      } else if (value != NeuronValue(schema[i].default_value)) {
        add(i, value);
      }
    }
  }

  void take(const Projection& p) {
    add(p.source, p.target, p.rule, p.count, p.probability, p.allow_autapses, p.allow_multapses, p.weight,
        p.delay_ms);
    if (p.listed) take(*p.listed);
    if (p.spatial) take(*p.spatial);
    if (p.seed) take(*p.seed);
    if (p.weight_scale != 1) take(p.weight_scale);
    if (p.receptor.value_or(0) != 0) take(*p.receptor);
    if (p.synapse != dynamics::default_synapse_model())
      add(place_in_registry(p.synapse), synapse_parameters(p).values);
  }

  template <class T>
  void take(const std::vector<T>& values) {
    take(values.size());
    for (const T& value : values) take(value);
  }

  template <class... Kinds>
  void take(const std::variant<Kinds...>& either) {
    take(either.index());
    std::visit([this](const auto& value) { take(value); }, either);
  }

  uint64_t value_ = 0;
};

}  // namespace

uint64_t fingerprint(const Model& model) {
  Hasher hasher;
  hasher.add(model.dt_ms, model.populations, model.projections);
  return hasher.value();
}

}  // namespace spikehelm
