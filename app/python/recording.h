#pragma once

#include <deque>

#include "app/python/columns.h"
#include "engine/simulation/simulation.h"

namespace spikehelm::python {

// Keeps this rank's spikes and recorded variables in memory, along the present line of the run. All ranks
// call the functions that read them together, and each gets the whole result.
class Recording final : public Observer {
 public:
  // The simulation must be built.
  Recording(Simulation& simulation, bool keeps_spikes);

  // Call it after each revision, with what that has returned.
  void follow_model(std::span<const Spike> new_spikes, bool restarted);

  // From now on it keeps the spikes of these neurons, or of all if there is no list.
  void keep_spikes(uint32_t population, const std::optional<std::vector<uint32_t>>& neurons);

  // Drops what it has of a population, and keeps its variables at every `stride`-th step from now on.
  void forget(uint32_t population, std::optional<Step> stride);

  // Those of steps first to last, in order of time and then of node id.
  SpikeColumns spikes(std::span<const uint32_t> populations, Step first, Step last);
  uint64_t count_spikes(std::span<const uint32_t> populations, Step first, Step last);

  // A value is NaN at a time when its neuron was not recorded.
  TraceColumns trace(uint32_t population, const std::string& variable, Step first, Step last);

  bool reads_frames() const override { return false; }
  void on_activity(const RankActivity& activity) override;
  void on_rewind(const Rewind& rewind, Job& job) override;

 private:
#pragma pack(push, 4)
  struct KeptSpike {
    Step step;
    uint32_t neuron;
  };
#pragma pack(pop)

  struct Table {
    std::string unit;
    bool late = false;
    std::vector<uint32_t> neurons;  // ascending
    std::vector<float> values;      // by row and then neuron; NaN unless this rank has read it
  };

  struct Kept {
    bool all_neurons = false, any_neuron = false;
    std::vector<bool> chosen;  // by neuron, unless it is all or none
    Step first_step = 0;       // of the spikes
    Step whole_from = 0;       // the first step since which it has had every neuron's
    std::deque<KeptSpike> spikes;
    size_t sorted = 0;
    Step origin = 0, stride = 1;  // row r of each table is of step origin + r * stride
    std::map<std::string, Table> tables;
  };

  struct Column {
    const Kept* kept;
    Table* table;
    size_t place;
  };

  void add_spikes(std::span<const Spike> spikes, Step now);
  void peek_at_spikes();
  void add_value(const Potential& read);
  void add_neurons(uint32_t population, const std::string& variable, Table& table);
  void read_present(uint32_t population, const std::string& variable, Table& table,
                    std::span<const uint32_t> neurons);
  std::ranges::subrange<std::deque<KeptSpike>::iterator> own_spikes(uint32_t population, Step first,
                                                                    Step last);
  const Model& model() const { return simulation_.network().model(); }

  Simulation& simulation_;
  bool keeps_spikes_;
  size_t peeked_ = 0;            // of the spikes that the next frame will bring
  std::deque<Kept> kept_;        // by population
  std::vector<Column> columns_;  // by Potential::column
};

}  // namespace spikehelm::python
