#pragma once

#include <span>
#include <vector>

#include "engine/model/model.h"
#include "engine/network/kernels.h"
#include "engine/network/poisson.h"
#include "engine/network/precision.h"
#include "engine/network/random.h"
#include "engine/network/synapse_tables.h"
#include "engine/network/tiling.h"
#include "engine/network/time_grid.h"

namespace spikehelm {

// What every rank derives from a valid model and a seed before anything is drawn, and from the edits since.
// Only edit() and take_over() change it, so any thread may read it at all other times.
class Network {
 public:
  struct PopulationFacts {
    uint32_t channels = 1;
    bool per_neuron = false;  // whether each neuron has coefficients of its own
    PopulationPrecision precision;
    uint32_t area = 0;
    uint64_t first_neuron = 0;                                // among the simulated neurons of the model
    uint32_t first_recorded = 0;                              // among those whose potentials are recorded
    std::vector<uint32_t> incoming, outgoing;                 // projections that can have a synapse
    std::vector<uint32_t> static_incoming, plastic_incoming;  // the two parts of `incoming`
    std::vector<DriveInput> drives;
    std::map<uint32_t, WeightFactors> factors;  // by source population; only those that edits have changed

    // For kernel::scaled_weight(), as tables and stored rows keep the model's weights.
    double factor(uint32_t source, bool wide) const {
      const auto found = factors.find(source);
      return found == factors.end() ? 1 : wide ? found->second.wide : found->second.ordinary;
    }
  };

  struct ProjectionFacts {
    double synapses = 0;               // expected
    uint32_t weights = 0, delays = 0;  // tables; unused by a list
    uint32_t longest_delay = 0;
    bool wide = false;  // see kernel/wide_weight.h; every plastic projection is
  };

  Network(Model model, uint64_t seed, const kernel::Kernels& kernels = kernel::select_kernels(),
          uint32_t largest_tile = kNoSplit);

  // Throws InputError unless the population can be run with these edits in place of its present ones.
  void check(uint32_t population, const PopulationEdits& edits) const;

  // Whether the population's state would be stored in another form, or relative to other values.
  bool changes_state(uint32_t population, const PopulationEdits& edits) const;

  // Puts checked edits in place of the present ones. A back end must be reloaded afterwards, or be built anew
  // if a population's channels have changed.
  void edit(const Edits& edits);
  const Edits& edits() const { return edits_; }

  // Whether rows that were built for this network serve `other` too.
  bool is_wired_like(const Network& other) const;

  // Takes everything over from such a network, but leaves the tables where a back end has seen them.
  void take_over(Network other);

  const Model& model() const { return model_; }  // without the edits
  uint64_t seed() const { return seed_; }
  const kernel::Kernels& kernels() const { return *kernels_; }
  const Tiling& tiles() const { return tiles_; }
  const Tiling& whole_tiles() const { return whole_tiles_; }  // on which draws are keyed
  const Tile& whole_of(uint32_t tile) const { return whole_tiles_[tiles_.origin(tile).whole]; }
  bool has_split_tiles() const { return tiles_.size() > whole_tiles_.size(); }
  const std::vector<std::string>& areas() const { return areas_; }
  const PopulationFacts& population(uint32_t p) const { return populations_[p]; }
  const ProjectionFacts& projection(uint32_t p) const { return projections_[p]; }
  const WeightTable& weights(uint32_t table) const { return weight_tables_[table]; }
  const DelayTable& delays(uint32_t table) const { return delay_tables_[table]; }

  // Tiles hold the neurons of a sheet in an order that follows space. Tile::first plus an index is a place in
  // that order, and so are the ends of a built synapse. The model and all results count neurons as the user
  // does. Without a sheet the two are the same.
  uint32_t neuron_at(uint32_t population, uint32_t place) const;
  uint32_t place_of(uint32_t population, uint32_t neuron) const;
  const std::vector<InputSpike>& input_spikes(uint32_t population) const;  // with places, and ascending
  const Space& space() const { return *space_; }

  // What a projection's draws are keyed on. One with a seed of its own counts tiles from the first of their
  // population, so that nothing else in the model changes its synapses.
  uint64_t draw_key(uint32_t projection, Purpose purpose) const;
  uint32_t tile_in_draws(uint32_t projection, uint32_t whole_tile) const;

  // The steps that can run between two exchanges, since no spike is needed sooner.
  uint32_t window() const { return window_; }
  uint32_t longest_delay() const { return longest_delay_; }

  // The steps in which a merged input channel forgets its input. Splitting it takes the spikes of that time,
  // so spikes are kept for kept_steps() after they are emitted.
  uint32_t channel_memory() const { return channel_memory_; }
  uint32_t kept_steps() const { return longest_delay_ + channel_memory_; }

  // The synapses that one source neuron is expected to have in one tile of the projection's target.
  double mean_row_length(uint32_t projection, uint32_t tile) const;

  // The weight of an integer 1 in the projection's tables and rows.
  double weight_unit(uint32_t projection) const;

  // A listed synapse's weight and delay, as delivery carries them.
  int32_t encode_weight(uint32_t projection, double weight) const;
  uint32_t delay_steps(uint32_t projection, double delay_ms) const;

  double to_ms(Step step) const { return grid_.to_ms(step); }

 private:
  void describe_populations();
  void describe_projections();
  std::vector<DriveInput> make_drives(uint32_t p, const Population& population) const;
  uint32_t channels_without_edits(uint32_t p) const;

  Model model_;
  uint64_t seed_;
  const kernel::Kernels* kernels_;
  Tiling tiles_, whole_tiles_;
  TimeGrid grid_;
  std::shared_ptr<const Space> space_;
  Precision precision_;  // of the model, without the edits
  Edits edits_;
  std::vector<std::string> areas_;
  std::vector<PopulationFacts> populations_;
  std::vector<ProjectionFacts> projections_;
  std::vector<WeightTable> weight_tables_;
  std::vector<DelayTable> delay_tables_;
  uint32_t window_ = 32;
  uint32_t longest_delay_ = 1, channel_memory_ = 0;
};

// The steps in which a population's one merged channel forgets all but a millionth of its input; 0 if it has
// no such channel.
Step merged_channel_memory(const Population& population, double dt_ms);

// Whether a row can be drawn from its source alone.
inline bool drawn_by_source(const Projection& projection) {
  return projection.rule != Rule::fixed_indegree && !projection.is_listed();
}

// Whether the run's seed decides any of a projection's synapses.
bool follows_run_seed(const Model& model, const Projection& projection);

// The others stay stored at the procedural level, as do plastic ones. This tells the user which those are.
// Empty if there are none.
std::string note_on_stored_projections(const Model& model);

}  // namespace spikehelm
