#include "engine/cuda/run/stepper.h"

#include <bit>

namespace spikehelm::cuda {
namespace {

// Whole warps, and a divisor of the threads of a launch.
uint32_t team_of(double threads) {
  return std::bit_ceil(
      static_cast<uint32_t>(std::clamp<double>(threads, kWarpThreads, kWidestTeamBlocks * kBlockThreads)));
}

}  // namespace

Stepper::Stepper(const Queue& queue, const Network& network, const Holding& holding, const Wiring& wiring,
                 const Routes& routes, bool mpi_reads_device)
    : queue_(queue),
      network_(network),
      holding_(holding),
      wiring_(wiring),
      post_(queue, holding, wiring, routes, mpi_reads_device),
      given_(queue.device(), 1, Memory::pinned),
      results_(queue.device(), 1, Memory::pinned) {}

void Stepper::replay(std::span<const Spike> history, Step now) {
  post_.take_in(history);
  run_graph({.now = now, .replaying = true});
  queue_->zero(holding_.events().address,
               holding_.events().size * sizeof(uint64_t));  // they were counted before
}

uint32_t Stepper::run(Step now, uint32_t steps, const Stimuli& stimuli) {
  if (!inputs_.is_copy_of(stimuli)) {
    forget_graphs();
    inputs_ = Inputs(queue_, network_, stimuli);
  }
  return run_graph({.now = now, .steps = std::min(steps, kLongestAdvance)});
}

uint32_t Stepper::run_graph(Orders orders) {
  const uint32_t wanted = std::max<uint32_t>(divide_up(orders.steps, network_.window()), 1);
  const uint32_t windows = sends() ? 1 : std::bit_floor(wanted);
  orders.steps = std::min(orders.steps, windows * network_.window());
  orders.ring_position = orders.now % holding_.ring().length;
  post_.hand_over(orders);
  *given_.address() = orders;

  if (post_.take_moved()) forget_graphs();
  std::unique_ptr<Graph>& graph = graphs_[{windows, orders.arrivals > 0}];
  if (!graph) graph = queue_->make_graph(plan_graph(windows, orders.arrivals > 0));
  queue_->replay(*graph);
  queue_->wait();
  const Results results = *results_.address();
  post_.settle(results.spikes);

  if (sends() && results.spikes > 0) {
    if (!own_delivery_) {
      std::vector<Launch> launches;
      plan_delivery(0, launches);
      launches.push_back({StopClock{holding_.run_state()}});
      own_delivery_ = queue_->make_graph(launches);
    }
    queue_->replay(*own_delivery_);
  }
  return results.steps;
}

void Stepper::time_tiles(bool timed) {
  if (std::exchange(times_tiles_, timed) != timed) forget_graphs();
}

void Stepper::forget_graphs() {
  queue_->wait();
  graphs_.clear();
  own_delivery_.reset();
}

std::vector<Launch> Stepper::plan_graph(uint32_t windows, bool with_arrivals) const {
  constexpr uint32_t kCopyingBlocks = 4;
  const NeuronViews neurons = holding_.neurons();
  std::vector<Launch> launches = {{post_.begin(given_.span()), kCopyingBlocks}};
  if (with_arrivals) plan_delivery(kNone, launches);
  for (uint32_t window = 0; window < windows; ++window) {
    const Update update{holding_.run_state(), holding_.ring(), neurons, inputs_.view(), window};
    launches.push_back({times_tiles_ ? Kernel(TimedUpdate{update, holding_.tile_cycles()}) : Kernel(update),
                        std::max<uint32_t>(neurons.chunks.size, 1)});
    if (sends()) {
      launches.push_back({post_.packing(), kCopyingBlocks});
    } else {
      plan_delivery(window, launches);
    }
  }
  launches.push_back({post_.finish(windows, results_.span()), kCopyingBlocks});
  return launches;
}

void Stepper::plan_delivery(uint32_t window, std::vector<Launch>& launches) const {
  constexpr double kSynapsesPerThread = 4;
  const uint32_t blocks = queue_.device().resident_blocks();
  // Own spikes are read from the log, so that graph stays valid when the inbox moves.
  Delivery delivery{holding_.run_state(), holding_.ring(),
                    holding_.sources(),   window == kNone ? post_.inbox() : Span<Spike>{},
                    holding_.events(),    window};
  for (uint32_t set = 0; set < wiring_.stored().size(); ++set) {
    const Wiring::Stored& rows = wiring_.stored()[set];
    delivery.team = team_of(rows.mean_length / kSynapsesPerThread);
    launches.push_back({DeliverStored{delivery, rows.index.view(), rows.synapses->span()}, blocks});
    if (window == kNone && RowIndex::on_host(wiring_.level()))
      launches.push_back({DeliverJobs{delivery, set, post_.jobs(set), rows.synapses->span()}, blocks});
  }
  if (const BlockTables* tables = wiring_.redrawn()) {
    delivery.team = team_of(1.0 * tables->most_blocks() * kernel::kWidestLanes);
    launches.push_back({DeliverDrawn{delivery, tables->view()}, blocks});
  }
}

void Stepper::add_bytes(Footprint& held) const {
  post_.add_bytes(held);
  held.device.state += inputs_.bytes();
}

}  // namespace spikehelm::cuda
