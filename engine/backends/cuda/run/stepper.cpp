#include "engine/backends/cuda/run/stepper.h"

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
                 const Routes& routes, const Inputs& inputs, const Settings& settings, bool times_tiles)
    : queue_(queue),
      network_(network),
      holding_(holding),
      wiring_(wiring),
      inputs_(inputs),
      post_(queue, holding, wiring, routes, settings.mpi_reads_device, [this] { refresh(Part::buffers); }),
      times_tiles_(times_tiles),
      given_(queue.device(), 1, Memory::pinned),
      results_(queue.device(), 1, Memory::pinned) {
  std::vector<Shape> shapes = {{1, true}};
  for (uint32_t windows = 1; windows <= most_windows(); windows *= 2) shapes.push_back({windows, false});
  for (const Shape shape : shapes) graphs_[shape] = make_graph(plan_graph(shape));
  if (!sends()) return;
  std::vector<Node> nodes;
  plan_delivery(0, nodes);
  nodes.push_back({{StopClock{holding_.run_state()}}});
  own_delivery_ = make_graph(nodes);
}

uint32_t Stepper::most_windows() const {
  return post_.routing().group().size() == 1 ? divide_up(kLongestAdvance, network_.window()) : 1;
}

void Stepper::replay(std::span<const Spike> history, Step now) {
  post_.take_in(history);
  run_graph({.now = now, .replaying = true});
  queue_->zero(holding_.events().address,
               holding_.events().size * sizeof(uint64_t));  // they were counted before
}

uint32_t Stepper::run(Step now, uint32_t steps) {
  return run_graph({.now = now, .steps = std::min(steps, kLongestAdvance)});
}

uint32_t Stepper::run_graph(Orders orders) {
  post_.hand_over(orders);
  const uint32_t wanted = std::clamp<uint32_t>(divide_up(orders.steps, network_.window()), 1, most_windows());
  const Shape shape = orders.arrivals > 0 ? Shape{1, true} : Shape{std::bit_floor(wanted), false};
  orders.steps = std::min(orders.steps, shape.windows * network_.window());
  orders.ring_position = orders.now % holding_.ring().length;
  *given_.address() = orders;

  queue_->replay(*graphs_.at(shape));
  queue_->wait();
  const Results results = *results_.address();
  post_.settle(results.spikes);
  if (sends() && results.spikes > 0) queue_->replay(*own_delivery_);
  return results.steps;
}

void Stepper::time_tiles(bool timed) {
  if (std::exchange(times_tiles_, timed) != timed) refresh(Part::neurons);
}

void Stepper::refresh(Part part) {
  for (const auto& [shape, graph] : graphs_) {
    const std::vector<Node> nodes = plan_graph(shape);
    std::vector<Replacement> replacements;
    for (size_t place = 0; place < nodes.size(); ++place) {
      if (nodes[place].holds == part) replacements.push_back({place, nodes[place].launch});
    }
    queue_->update_graph(*graph, replacements);
  }
}

std::unique_ptr<Graph> Stepper::make_graph(const std::vector<Node>& nodes) const {
  std::vector<Launch> launches(nodes.size());
  std::ranges::transform(nodes, launches.begin(), &Node::launch);
  return queue_->make_graph(launches);
}

std::vector<Stepper::Node> Stepper::plan_graph(Shape shape) const {
  constexpr uint32_t kCopyingBlocks = 4;
  const NeuronViews neurons = holding_.neurons();
  std::vector<Node> nodes = {{{post_.begin(given_.span()), kCopyingBlocks}, Part::buffers}};
  if (shape.with_arrivals) plan_delivery(kNone, nodes);
  for (uint32_t window = 0; window < shape.windows; ++window) {
    const Update update{holding_.run_state(), holding_.ring(), neurons, inputs_.view(), window};
    const Kernel kernel = times_tiles_ ? Kernel(TimedUpdate{update, holding_.tile_cycles()}) : Kernel(update);
    nodes.push_back({{kernel, std::max<uint32_t>(neurons.chunks.size, 1)}, Part::neurons});
    if (sends()) {
      nodes.push_back({{post_.packing(), kCopyingBlocks}, Part::buffers});
    } else {
      plan_delivery(window, nodes);
    }
  }
  nodes.push_back({{post_.finish(shape.windows, results_.span()), kCopyingBlocks}, Part::buffers});
  return nodes;
}

void Stepper::plan_delivery(uint32_t window, std::vector<Node>& nodes) const {
  constexpr double kSynapsesPerThread = 4;
  // Own spikes are read from the log, which never moves.
  const auto add = [&](const Kernel& kernel) {
    nodes.push_back(
        {{kernel, queue_.device().resident_blocks()}, window == kNone ? Part::buffers : Part::none});
  };
  Delivery delivery{holding_.run_state(), holding_.ring(),
                    holding_.sources(),   window == kNone ? post_.inbox() : Span<Spike>{},
                    holding_.events(),    window};
  for (uint32_t set = 0; set < wiring_.stored().size(); ++set) {
    const Wiring::Stored& rows = wiring_.stored()[set];
    delivery.team = team_of(rows.mean_length / kSynapsesPerThread);
    add(DeliverStored{delivery, rows.index.view(), rows.synapses->span()});
    if (window == kNone && RowIndex::on_host(wiring_.level()))
      add(DeliverJobs{delivery, set, post_.jobs(set), rows.synapses->span()});
  }
  if (const BlockTables* tables = wiring_.redrawn()) {
    delivery.team = team_of(1.0 * tables->most_blocks() * kernel::kWidestLanes);
    add(DeliverDrawn{delivery, tables->view()});
  }
}

void Stepper::add_bytes(Footprint& held) const {
  post_.add_bytes(held);
  held.device.state += inputs_.bytes();
}

}  // namespace spikehelm::cuda
