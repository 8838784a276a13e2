#include "engine/backends/cuda/run/stepper.h"

#include <bit>

namespace spikehelm::cuda {
namespace {

constexpr uint32_t kCopyingBlocks = 4;

// Whole warps, and a divisor of the threads of a launch.
uint32_t team_of(double threads) {
  return std::bit_ceil(
      static_cast<uint32_t>(std::clamp<double>(threads, kWarpThreads, kWidestTeamBlocks * kBlockThreads)));
}

// It times the tiles if `tile_cycles` is not empty.
template <uint32_t kFamily = kFirstFamily>
Kernel update_kernel(uint32_t family, const UpdateArguments& update, Span<uint64_t> tile_cycles) {
  if (family == kFirstFamily && tile_cycles.size == 0) return Update<kFirstFamily>{update};
  if constexpr (kFamily + 1 < kFamilies) {
    if (family != kFamily) return update_kernel<kFamily + 1>(family, update, tile_cycles);
  }
  return TimedUpdate<kFamily>{{update}, tile_cycles};
}

}  // namespace

Stepper::Stepper(const Queue& queue, const Network& network, const DeviceTiles& device_tiles,
                 const Wiring& wiring, PlasticSynapses* plastic, const Routes& routes, const Inputs& inputs,
                 const Settings& settings, bool times_tiles)
    : queue_(queue),
      network_(network),
      device_tiles_(device_tiles),
      wiring_(wiring),
      plastic_(plastic),
      inputs_(inputs),
      buffers_(queue, device_tiles, wiring, routes, settings.mpi_reads_device,
               [this] { refresh(Part::buffers); }),
      times_tiles_(times_tiles),
      given_(queue.device(), std::bit_width(most_windows()), Memory::pinned),
      output_(queue.device(), given_.size(), Memory::pinned) {
  std::vector<Shape> shapes = {{1, true}};
  for (uint32_t windows = 1; windows <= most_windows(); windows *= 2) shapes.push_back({windows, false});
  for (const Shape shape : shapes) graphs_[shape] = make_graph(plan_graph(shape));
  if (sends()) own_delivery_ = make_graph(plan_own_delivery());
}

uint32_t Stepper::most_windows() const {
  return buffers_.routing().group().size() == 1 ? divide_up(kLongestAdvance, network_.window()) : 1;
}

void Stepper::replay(std::span<const Spike> history, Step now) {
  buffers_.drop_arrivals();
  buffers_.take_in(history);
  launch_chain({.now = now, .replaying = true});
  finish();
  queue_->zero(device_tiles_.events().address,
               device_tiles_.events().size * sizeof(uint64_t));  // they were counted before
}

void Stepper::launch(Step now, uint32_t steps) {
  launch_chain({.now = now, .steps = std::min(steps, kLongestAdvance)});
}

// The graphs have powers of two of windows, so the bits of any number of windows name its chain.
void Stepper::launch_chain(GraphInput whole) {
  buffers_.pass_arrivals(whole);
  if (plastic_ != nullptr && plastic_->make_room(queue_, whole.now, whole.arrivals)) {
    refresh(Part::plastic);
    refresh(Part::buffers);
  }
  const bool with_arrivals = whole.arrivals > 0;
  launched_windows_ =
      std::clamp<uint32_t>(divide_up(whole.steps, network_.window()), 1, with_arrivals ? 1 : most_windows());
  uint32_t steps_before = 0;
  for (uint32_t left = launched_windows_; left > 0; left -= std::bit_floor(left)) {
    const Shape shape{std::bit_floor(left), with_arrivals};
    GraphInput& given = given_.address()[shape.place()] = whole;
    given.now += steps_before;
    given.steps = std::min(whole.steps - steps_before, shape.windows * network_.window());
    given.steps_before = std::exchange(steps_before, steps_before + given.steps);
    given.ring_position = given.now % device_tiles_.ring().length;
    queue_->replay(*graphs_.at(shape));
  }
}

uint32_t Stepper::finish() {
  queue_->wait();
  GraphOutput whole;
  for (uint32_t left = launched_windows_; left > 0; left -= std::bit_floor(left)) {
    const GraphOutput& output = output_.address()[Shape{std::bit_floor(left)}.place()];
    whole = {whole.steps + output.steps, output.spikes};
  }
  buffers_.collect_spikes(whole.spikes);
  if (plastic_ != nullptr) plastic_->count_emitted(whole.spikes);
  if (sends() && whole.spikes > 0) queue_->replay(*own_delivery_);
  return whole.steps;
}

void Stepper::time_tiles(bool timed) {
  if (std::exchange(times_tiles_, timed) != timed) refresh(Part::neurons);
}

void Stepper::refresh(Part part) {
  for (const auto& [shape, graph] : graphs_) update_graph(*graph, plan_graph(shape), part);
}

void Stepper::refresh_all() {
  for (const auto& [shape, graph] : graphs_) update_graph(*graph, plan_graph(shape), std::nullopt);
  if (sends()) update_graph(*own_delivery_, plan_own_delivery(), std::nullopt);
}

void Stepper::update_graph(Graph& graph, const std::vector<Node>& nodes, std::optional<Part> only) const {
  std::vector<Replacement> replacements;
  for (size_t place = 0; place < nodes.size(); ++place) {
    if (!only || nodes[place].holds == *only) replacements.push_back({place, nodes[place].launch});
  }
  queue_->update_graph(graph, replacements);
}

std::unique_ptr<Graph> Stepper::make_graph(const std::vector<Node>& nodes) const {
  std::vector<Launch> launches(nodes.size());
  std::ranges::transform(nodes, launches.begin(), &Node::launch);
  return queue_->make_graph(launches);
}

std::vector<Stepper::Node> Stepper::plan_graph(Shape shape) const {
  std::vector<Node> nodes = {
      {{buffers_.begin(given_.span().part(shape.place(), 1)), kCopyingBlocks}, Part::buffers}};
  if (shape.with_arrivals) {
    plan_delivery(kNone, nodes);
    if (plastic_ != nullptr)
      nodes.push_back({{plastic_->admission(kNone, buffers_.inbox()), kCopyingBlocks}, Part::buffers});
  }
  for (uint32_t window_index = 0; window_index < shape.windows; ++window_index)
    plan_window(window_index, nodes);
  nodes.push_back({{buffers_.finish(shape.windows, output_.span().part(shape.place(), 1)), kCopyingBlocks},
                   Part::buffers});
  return nodes;
}

void Stepper::plan_window(uint32_t window_index, std::vector<Node>& nodes) const {
  const uint32_t all_blocks = queue_.device().resident_blocks();
  if (plastic_ != nullptr) nodes.push_back({{plastic_->delivery(window_index), all_blocks}, Part::plastic});
  for (const auto& [family, chunks] : device_tiles_.families()) {
    UpdateArguments update{device_tiles_.run_state(), device_tiles_.ring(), device_tiles_.neurons(),
                           inputs_.view(), window_index};
    update.neurons.chunks = update.neurons.chunks.part(chunks.begin, chunks.end - chunks.begin);
    const Span<uint64_t> tile_cycles = times_tiles_ ? device_tiles_.tile_cycles() : Span<uint64_t>{};
    nodes.push_back(
        {{update_kernel(family, update, tile_cycles), std::max<uint32_t>(update.neurons.chunks.size, 1)},
         Part::neurons});
  }
  if (plastic_ != nullptr) {
    nodes.push_back({{plastic_->admission(window_index), kCopyingBlocks}, Part::plastic});
    nodes.push_back({{plastic_->settlement(window_index), all_blocks}, Part::plastic});
  }
  if (sends()) {
    nodes.push_back({{buffers_.packing(), kCopyingBlocks}, Part::buffers});
  } else {
    plan_delivery(window_index, nodes);
  }
}

std::vector<Stepper::Node> Stepper::plan_own_delivery() const {
  std::vector<Node> nodes;
  plan_delivery(0, nodes);
  nodes.push_back({{StopClock{device_tiles_.run_state()}}});
  return nodes;
}

void Stepper::plan_delivery(uint32_t window_index, std::vector<Node>& nodes) const {
  constexpr double kSynapsesPerThread = 4;
  // Own spikes are read from the log, which never moves.
  const auto add = [&](const Kernel& kernel) {
    nodes.push_back(
        {{kernel, queue_.device().resident_blocks()}, window_index == kNone ? Part::buffers : Part::none});
  };
  Delivery delivery{device_tiles_.run_state(),
                    device_tiles_.ring(),
                    device_tiles_.factors(),
                    device_tiles_.sources(),
                    window_index == kNone ? buffers_.inbox() : Span<Spike>{},
                    device_tiles_.events(),
                    window_index};
  for (uint32_t set = 0; set < wiring_.stored().size(); ++set) {
    const Wiring::Stored& rows = wiring_.stored()[set];
    delivery.team = team_of(rows.mean_length / kSynapsesPerThread);
    add(DeliverStored{delivery, rows.index.view(), rows.synapses->view()});
    if (window_index == kNone && RowIndex::on_host(wiring_.level()))
      add(DeliverJobs{delivery, set, buffers_.jobs(set), rows.synapses->view()});
  }
  if (const BlockTables* tables = wiring_.redrawn()) {
    delivery.team = team_of(1.0 * tables->most_blocks() * kernel::kBatchLanes);
    add(DeliverDrawn{delivery, tables->view()});
  }
}

void Stepper::add_bytes(Footprint& held) const {
  buffers_.add_bytes(held);
  held.device.state += inputs_.bytes();
}

}  // namespace spikehelm::cuda
