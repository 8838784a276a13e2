// The kernels at the two ends of a graph, which take in and hand out what the host and other ranks need.
#pragma once

#include "engine/backends/cuda/kernels/rows.h"
#include "engine/backends/cuda/kernels/run_state.h"

namespace spikehelm::cuda {

// Copies the arriving spikes into the device's memory, since many threads will read each of them.
struct Begin {
  RunState run;
  Span<GraphInput> given;
  Span<Spike> arrived, inbox;
  Span<uint32_t> outbox_counts;
  Span<uint32_t> logged;  // by the graph before

  SPIKEHELM_PORTABLE void operator()(Thread thread) const {
    run.enter(kDelivering, thread);
    const uint32_t arrivals = given[0].arrivals;
    if (thread.number() == 0) run.graph_input[0] = given[0];
    for (uint64_t i = thread.number(); i < arrivals; i += thread.count()) inbox[i] = arrived[i];
    for (uint64_t i = thread.number(); i < run.marks.size; i += thread.count())
      run.marks[i] = {i == 0 && given[0].steps_before > 0 ? logged[0] : 0, 0};
    for (uint64_t i = thread.number(); i < outbox_counts.size; i += thread.count()) outbox_counts[i] = 0;
  }
};

struct RouteView {
  uint32_t receiver = 0;
  uint32_t first_word = kNone;  // of its bits in Pack::needed; kNone if all spikes are sent
};

// Sorts a window's spikes into an outbox for each receiver. It counts past an outbox's end, so that the host
// can make room and pack again.
struct Pack {
  RunState run;
  Span<SourceTile> sources;
  Span<uint32_t> first_route;  // by member, and one more
  Span<RouteView> routes;
  Span<uint32_t> needed, counts;
  Span<Spike> outboxes;
  uint32_t room = 0;

  SPIKEHELM_PORTABLE void operator()(Thread thread) const {
    run.enter(kPacking, thread);
    for (uint64_t i = thread.number(); i < run.marks[1].count; i += thread.count()) {
      const Spike spike = run.log[i];
      const uint32_t member = sources[spike.tile()].member;
      for (uint32_t r = first_route[member]; r < first_route[member + 1]; ++r) {
        const RouteView route = routes[r];
        if (route.first_word != kNone &&
            (needed[route.first_word + spike.index() / 32] >> spike.index() % 32 & 1) == 0)
          continue;
        const uint32_t place = atomic_add(counts[route.receiver], 1);
        if (place < room) outboxes[uint64_t{route.receiver} * room + place] = spike;
      }
    }
  }
};

// Writes to the host's memory how far the graph got, and as many of its spikes as `host_spikes` holds.
struct Finish {
  RunState run;
  uint32_t windows = 0;
  Span<GraphOutput> output;
  Span<Spike> host_spikes;
  Span<uint32_t> outbox_counts, reported_counts, logged;

  SPIKEHELM_PORTABLE void operator()(Thread thread) const {
    run.enter(kIdle, thread);
    const uint32_t spikes = run.marks[windows].end();
    for (uint64_t i = run.marks[0].end() + thread.number(); i < spikes && i < host_spikes.size;
         i += thread.count())
      host_spikes[i] = run.log[i];
    for (uint64_t i = thread.number(); i < outbox_counts.size; i += thread.count())
      reported_counts[i] = outbox_counts[i];
    if (thread.number() != 0) return;
    const uint64_t done = partition_point(0, windows, [&](uint64_t w) { return run.has_room(w); });
    output[0] = {run.steps_until(run.graph_input[0], done), spikes};
    logged[0] = spikes;
  }
};

struct StopClock {
  RunState run;

  SPIKEHELM_PORTABLE void operator()(Thread thread) const { run.enter(kIdle, thread); }
};

}  // namespace spikehelm::cuda
