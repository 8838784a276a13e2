// Checkpoints of formats 1 and 2 have all spikes in flight together, and statistics by population. Their
// sections are the run, the past, more spikes in flight, each population's statistics and each tile's state.
#pragma once

#include "engine/network/network.h"
#include "engine/output/results/section_file.h"
#include "engine/simulation/snapshot.h"

namespace spikehelm {

class OldTiles {
 public:
  // Reads from the past up to the first tile.
  OldTiles(results::SectionReader& sections, const SavedRun& run);

  // Whether the model has populations and tiles of the sizes that the checkpoint has.
  bool fit(const Network& network, std::span<const uint64_t> state_bytes) const;

  // `state` is the tile's own section.
  TileSnapshot convert(const Network& network, uint32_t tile, std::string state) const;

 private:
  struct Statistics {
    uint64_t bin = 0;
    std::vector<uint64_t> firsts, lasts, spikes, correlated, in_bin, products;
    std::vector<double> interval_squares;

    SPIKEHELM_FIELDS(bin, firsts, lasts, spikes, interval_squares, correlated, in_bin, products)
  };

  uint32_t format_;
  std::vector<TileSnapshot> in_flight_;  // by tile, with nothing but the spikes
  std::vector<Statistics> statistics_;   // by population
};

void make_experiment_of_stimuli(SavedRun& run);

}  // namespace spikehelm
