#include "engine/simulation/balancer.h"

#include "engine/balance/strategies.h"

namespace spikehelm {
namespace {

using Mode = Balancer::Mode;

// Measured costs are noisy, so a smaller predicted gain may be none.
constexpr double kWorthwhileGain = 1.03;
constexpr int kSmallerTries = 4;

bool goes_ahead(const Assessment& move, Mode mode) {
  return move.tiles > 0 && (mode != Mode::if_worthwhile || move.gain() > kWorthwhileGain);
}

}  // namespace

std::optional<Plan> Balancer::plan(Strategy strategy, Mode mode, Details& details) {
  const Workload work = advisor_ != nullptr ? advisor_->workload() : Workload{};
  Placement wanted = previous_;
  if (advisor_ != nullptr && mode != Mode::undo) wanted = propose(strategy, network_, work);
  std::optional<Plan> next = mode == Mode::undo ? go_back(work, details) : fit(mode, work, wanted, details);
  if (mode == Mode::preview) next.reset();
  if (next) leaving_ = runner_.plan().placement;
  if (advisor_ == nullptr) return next;

  const Assessment move = assess(work, wanted);
  details.set("strategy", mode == Mode::undo ? "undo" : name_of(strategy));
  details.set("tiles_moved", next ? move.tiles : 0);
  details.set("tiles_to_move", move.tiles);
  advisor_->describe_move(move, details);
  if (!next && !goes_ahead(move, Mode::if_worthwhile))
    details.set("note", std::string("no move would improve the balance enough to be worth it"));
  if (mode == Mode::preview) advisor_->show_preview(std::move(wanted));
  if (next) advisor_->begin_move(move);
  return next;
}

std::optional<Plan> Balancer::share(const Placement& placement, const Workload& work) const {
  Plan next{world_.broadcast(placement), runner_.plan().level};
  if (next.placement.empty()) return std::nullopt;
  next.costs = world_.broadcast(work.costs);
  return next;
}

// Only a rank's back end knows what else a move makes it rebuild, so smaller moves are tried until all agree.
std::optional<Plan> Balancer::fit(Mode mode, const Workload& work, Placement& wanted, Details& details) {
  const bool previews = mode == Mode::preview;
  std::string first_shortage;
  Placement tried = wanted;
  for (int attempt = 0; attempt <= kSmallerTries; ++attempt) {
    const bool offered = advisor_ != nullptr && goes_ahead(assess(work, tried), mode);
    std::optional<Plan> next = share(offered ? tried : Placement(), work);
    if (!next) break;
    const std::string shortage = guard_.own_shortage(*next);
    const std::string any_shortage = world_.first_text(shortage);
    if (any_shortage.empty()) {
      if (attempt > 0) details.set("note", "the move is cut down to fit, as for all of it " + first_shortage);
      if (!previews) guard_.expect(*next);
      wanted = std::move(tried);
      return next;
    }
    if (attempt == 0) first_shortage = any_shortage;
    const std::vector<uint8_t> is_short = world_.all_gather_one<uint8_t>(shortage.empty() ? 0 : 1);
    if (advisor_ == nullptr) continue;
    std::vector<double> room = arriving_bytes(work, tried);
    for (size_t rank = 0; rank < room.size(); ++rank)
      room[rank] = is_short[rank] != 0 ? room[rank] / 2 : room[rank] + 1;
    tried = fit_into_room(work, tried, std::move(room));
  }
  if (first_shortage.empty()) return std::nullopt;
  if (!previews) throw InputError(first_shortage);
  details.set("note", "this move would be refused: " + first_shortage);
  return std::nullopt;
}

std::optional<Plan> Balancer::go_back(const Workload& work, Details& details) {
  std::optional<Plan> next = share(previous_, work);
  if (!next) refuse("no rebalance has moved a tile, so there is nothing to undo");
  if (const std::string shortage = guard_.admit(*next); !shortage.empty()) throw InputError(shortage);
  if (advisor_ != nullptr && advisor_->balance().automatic) {
    advisor_->set_balance({});
    details.set("note", std::string("automatic balancing is now off, or it would repeat the move"));
  }
  return next;
}

void Balancer::finish_change(bool done, double stall_s) {
  Placement left = std::exchange(leaving_, {});
  if (left.empty()) return;
  if (done) previous_ = std::move(left);
  if (advisor_ != nullptr) advisor_->finish_move(done, stall_s);
}

}  // namespace spikehelm
