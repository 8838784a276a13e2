// Runs and frames with known answers.
#pragma once

#include <memory>

#include "engine/protocol/frame.h"

namespace spikehelm::test {

// Each area has two populations, of 80 and 20 neurons. Bins are ten steps of 0.1 ms.
inline RunInfo madeRun(uint32_t areas, uint32_t ranks) {
  RunInfo run{
      .model = "made", .description = "A <b>made</b> model.", .ranks = ranks, .dt_ms = 0.1, .bin_ms = 1};
  for (uint32_t area = 0; area < areas; ++area) {
    const std::string name = "A" + std::to_string(area);
    run.areas.push_back({name, 100});
    run.populations.push_back({name + "/E", area, 80});
    run.populations.push_back({name + "/I", area, 20});
    run.pathways.push_back({area, (area + 1) % areas, 10 + area});
  }
  return run;
}

// Covers the steps (begin, end]. Population p fires spikes(step, p) times; rank r works r + 1 ms in each step
// and sends rank 0 ten bytes.
template <class Spikes>
std::shared_ptr<Frame> madeFrame(const RunInfo& run, uint64_t begin, uint64_t end, Spikes spikes) {
  auto frame = std::make_shared<Frame>();
  frame->begin_ms = begin * run.dt_ms;
  frame->end_ms = end * run.dt_ms;
  frame->wall_s = (end - begin) * 0.001;
  frame->paused = begin == end;
  frame->memory_level = "2";
  frame->exchange = "p2p";
  frame->first_bin = begin / 10;
  const size_t populations = run.populations.size();
  for (uint64_t step = begin; step < end; ++step) {
    const size_t row = step / 10 - frame->first_bin;
    frame->spike_counts.resize((row + 1) * populations);
    for (size_t p = 0; p < populations; ++p) frame->spike_counts[row * populations + p] += spikes(step, p);
  }
  for (uint32_t rank = 0; rank < run.ranks; ++rank) {
    frame->ranks.push_back({.update_s = (end - begin) * 0.001, .deliver_s = (end - begin) * rank * 0.001});
    if (rank > 0) frame->traffic.push_back({.sender = rank, .receiver = 0, .bytes = 10 * (end - begin)});
  }
  return frame;
}

inline std::shared_ptr<Frame> madeFrame(const RunInfo& run, uint64_t begin, uint64_t end) {
  return madeFrame(run, begin, end, [](uint64_t, size_t population) { return population; });
}

}  // namespace spikehelm::test
