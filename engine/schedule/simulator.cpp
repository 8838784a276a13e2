#include "engine/schedule/simulator.h"

#include "engine/base/memory.h"
#include "engine/planning/prediction.h"

namespace spikehelm {

Simulator::Simulator(const Network& network, const Communicator& world, std::unique_ptr<Backend> backend,
                     ExchangeKind exchange)
    : network_(network),
      world_(world),
      backend_(std::move(backend)),
      stimuli_(network),
      traffic_(world),
      exchange_kind_(exchange),
      exchange_(make_exchange(exchange, world, traffic_)) {
  // Input spikes at time 0 precede the first step, so they reach their targets as history.
  for (uint32_t tile = world.rank(); tile < network.tiles().size(); tile += world.size()) {
    emit_input_spikes(network, tile, 0, history_);
  }
}

bool Simulator::alone() const {
  const Routing& routing = backend_->post().routing();
  return world_.size() == 1 ||
         (exchange_kind_ == ExchangeKind::p2p && routing.senders().empty() && routing.receivers().empty());
}

void Simulator::advance(uint32_t steps) {
  backend_->advance(now_, steps, stimuli_, history_);
  now_ += steps;
  if (alone()) return;
  const Stopwatch watch;
  exchange_->exchange(backend_->post());
  exchange_s_ += watch.elapsed();
}

void Simulator::set_exchange(ExchangeKind kind) {
  exchange_kind_ = kind;
  exchange_ = make_exchange(kind, world_, traffic_);
}

Share share_of(const Plan& plan, uint32_t rank, uint32_t ranks) {
  Share share{tiles_owned(plan.placement, rank), {}, plan.level, plan.placement, rank, ranks};
  for (const uint32_t tile : share.tiles) share.costs.push_back(plan.costs[tile]);
  return share;
}

Footprint Simulator::predict(const Plan& next) const {
  return backend_->predict(share_of(next, world_.rank(), world_.size()));
}

void Simulator::begin_change(Plan next) {
  next_plan_ = std::move(next);
  std::packaged_task<Built(const std::stop_token&)> build([this](const std::stop_token& stop) {
    return backend_->prepare(share_of(next_plan_, world_.rank(), world_.size()), stop);
  });
  built_ = build.get_future();
  builder_ = std::jthread(std::move(build));
}

bool Simulator::still_building() const {
  return built_.valid() && built_.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
}

BuildTimes Simulator::finish_change() {
  Built built;
  std::string problem;
  try {
    built = built_.get();
  } catch (const std::bad_alloc&) {
    problem = fmt::format("rank {} ran out of memory", world_.rank());
  } catch (const InputError& error) {
    problem = error.what();
  }
  if (problem = world_.first_text(problem); !problem.empty()) throw InputError(problem);
  const BuildTimes times = built->times;

  // Groups that stay take in the last window as usual; new ones find it in the history.
  backend_->advance(now_, 0, stimuli_, history_);
  std::map<uint32_t, TileState> arrivals = move_tiles();
  backend_->install(std::move(built), std::move(arrivals), world_.all_gather(live_history()), now_);
  plan_ = std::move(next_plan_);
  release_free_memory();
  return times;
}

// Both ends go through the tiles in order, and MPI keeps the order of messages between two ranks.
std::map<uint32_t, TileState> Simulator::move_tiles() {
  std::map<uint32_t, TileState> arriving, leaving;
  std::vector<MPI_Request> requests;
  for (uint32_t tile = 0; tile < plan_.placement.size(); ++tile) {
    const uint32_t from = plan_.placement[tile], to = next_plan_.placement[tile];
    const auto size = static_cast<int>(state_size(network_, tile));
    if (from == to) continue;
    if (from == world_.rank()) {
      const TileState& state = leaving[tile] = backend_->state_of(tile);
      MPI_Isend(state.data(), size, MPI_FLOAT, static_cast<int>(to), kTileTag, world_.handle(),
                &requests.emplace_back());
    } else if (to == world_.rank()) {
      TileState& state = arriving[tile] = TileState(size);
      MPI_Irecv(state.data(), size, MPI_FLOAT, static_cast<int>(from), kTileTag, world_.handle(),
                &requests.emplace_back());
    }
  }
  world_.wait(requests);
  return arriving;
}

std::span<const Spike> Simulator::live_history() {
  while (expired_ < history_.size() && history_[expired_].step(now_) + network_.longest_delay() <= now_)
    ++expired_;
  return std::span(history_).subspan(expired_);
}

Activity Simulator::take_activity() {
  Activity activity{backend_->take_work()};
  activity.traffic = traffic_.take();
  activity.spikes.assign(history_.begin() + static_cast<ptrdiff_t>(reported_), history_.end());
  if (live_history().size() < expired_) {
    history_.erase(history_.begin(), history_.begin() + static_cast<ptrdiff_t>(std::exchange(expired_, 0)));
  }
  reported_ = history_.size();
  stimuli_.forget_finished(now_);

  activity.sample.spikes = activity.spikes.size();
  activity.sample.exchange_s = std::exchange(exchange_s_, 0);
  activity.sample.buffer_bytes += bytes_of(history_);
  activity.sample.rss_bytes = resident_bytes();
  held_on_device_ = planning::device_bytes(activity.sample).total();
  return activity;
}

}  // namespace spikehelm
