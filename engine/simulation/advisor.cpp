#include "engine/simulation/advisor.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "engine/balance/strategies.h"
#include "engine/base/clock.h"
#include "engine/base/knapsack.h"

namespace spikehelm {
namespace {

using Json = nlohmann::ordered_json;

constexpr double kDiagnosisMemoryMs = 200, kPaceMemoryMs = 100, kLastingMemorySeconds = 2;
constexpr size_t kOverheadFrames = 64;
constexpr double kEarlierSpreading = 4;
constexpr uint64_t kShortRow = 500, kLongRow = 1500;  // synapses of a neuron on each rank

// A gain is measured over this much model and wall time, or over what there is when the next move or the end
// comes first. A slow model need not run that far.
constexpr double kGainMs = 100, kGainSeconds = 0.3, kLongestGainSeconds = 5;

// Activity varies, and a tile's cost changes with its neighbours, so a perfect plan gives about this balance.
constexpr double kUsualBestBalance = 0.95;

// A move splits rows, and shorter rows make each event dearer. This share of the planned saving remains.
constexpr double kUsualShareSaved = 0.9;

double reachable_balance(const Assessment& move) {
  return std::min(move.efficiency_after, std::max(move.efficiency_before, kUsualBestBalance));
}

Details::Json nested(const Json& json) { return {json.dump(-1, ' ', false, Json::error_handler_t::replace)}; }

// Such a command changes the speed by itself, which must not pass for the gain of a move.
bool changes_speed(const std::string& text) {
  const Command given = parse_command(text);
  return given.is("memory-level") || given.is("exchange") || given.is("slow-rank") || given.is("speed") ||
         given.is("rewind");
}

bool changes_speed(const Frame& frame) {
  return (!frame.busy_with.empty() && changes_speed(frame.busy_with)) ||
         std::ranges::any_of(frame.outcomes, [](const Outcome& outcome) {
           return outcome.applied && outcome.origin != kEngineOrigin && changes_speed(outcome.command);
         });
}

Json describe_areas(const RunInfo& run, const std::vector<AreaCost>& areas) {
  double total = 0;
  for (const AreaCost& area : areas) total += area.cost;
  Json list = Json::array();
  for (const AreaCost& area : areas)
    list.push_back(
        {{"name", run.areas[area.area].name}, {"cost_s", 1000 * area.cost}, {"share", area.cost / total}});
  return list;
}

}  // namespace

Advisor::Advisor(const Network& network, RunInfo run, const command::Balance& balance)
    : network_(network), run_(std::move(run)), costs_(network, run_.ranks), balance_(balance) {}

void Advisor::observe(Frame& frame) {
  costs_.add(frame);
  now_ms_ = frame.end_ms;
  checked_at_ms_ = std::min(checked_at_ms_, now_ms_);  // after a rewind
  for (const Outcome& outcome : frame.outcomes) {
    if (outcome.origin != kAutomaticOrigin) continue;
    awaiting_answer_ = false;
    if (!outcome.applied) policy_ = after_move(policy_, false);
  }
  const bool unsettled = changes_speed(frame);
  if (unsettled && measured_ && measured_->moved_at_ms) report_gain();
  if (const double span_ms = frame.end_ms - frame.begin_ms; span_ms > 0) {
    const bool moving = measured_ && !measured_->moved_at_ms;
    unchecked_s_ += frame.wall_s;
    recent_.fade(std::exp(-span_ms / kDiagnosisMemoryMs));
    lasting_.fade(std::exp(-frame.wall_s / kLastingMemorySeconds));
    for (SpanLoad* load : {&recent_, &lasting_}) load->add(run_, frame);
    if (!moving) {
      pace_.add(run_, frame, std::exp(-span_ms / kPaceMemoryMs));
      note_overhead(frame);
    }
    if (measured_) (moving ? measured_->during : measured_->after).add(run_, frame);
    const Workload work = workload();
    diagnosis_ = examine(work, [&] {
      if (const double begin_s = wall_seconds(); begin_s > speedup_expires_s_) {
        speedup_ = speedup_of_rebalance(work);
        speedup_expires_s_ = begin_s + 200 * (wall_seconds() - begin_s);
      }
      return speedup_;
    });
    if (balance_.automatic && !moving && !awaiting_answer_ &&
        now_ms_ >= checked_at_ms_ + balance_.interval_ms)
      check(work);
  }
  if (unsettled) {
    pace_ = {};
    overheads_.clear();
  }
  if (unsettled && measured_) measured_->before = {};
  if (measured_) {
    const SpanLoad& after = measured_->after.load;
    if (frame.finished || after.wall_s >= (after.span_ms >= kGainMs ? kGainSeconds : kLongestGainSeconds))
      report_gain();
  }

  frame.balancing = balance_.automatic ? "auto" : "off";
  frame.cost_source = name_of(costs_.source());
  describe(diagnosis_, frame);
  frame.preview_owners = std::exchange(preview_, {});
  for (Outcome& result : std::exchange(results_, {})) frame.outcomes.push_back(std::move(result));
}

Workload Advisor::workload() const {
  Workload work = costs_.workload();
  // Spreading costs so little with long rows on one machine that it need not wait for the load to move. With
  // short rows it costs more than the imbalance.
  const uint64_t row = run_.synapses / std::max<uint64_t>(run_.ranks * run_.neurons, 1);
  const bool is_cheap = run_.nodes.size() == 1 && row >= kLongRow;
  work.spreads_areas = balance_.automatic && (is_cheap || (policy_.spreads && row >= kShortRow));
  return work;
}

Explanation Advisor::examine(const Workload& work, const std::function<double()>& predict_speedup) const {
  return explain(run_, load_to_judge(), work, predict_speedup);
}

// A fast model's recent time is too short to judge the scheduler by: starting a viewer fills it.
const SpanLoad& Advisor::load_to_judge() const {
  const Cause lasting = diagnose(run_, lasting_).cause, recent = diagnose(run_, recent_).cause;
  const auto is_about_work = [](Cause cause) {
    return cause == Cause::imbalance || cause == Cause::alternating;
  };
  const bool is_passing = recent != Cause::none && !is_about_work(recent) && !is_about_work(lasting);
  return lasting == Cause::descheduled || is_passing ? lasting_ : recent_;
}

double Advisor::speedup_of_rebalance(const Workload& work) const {
  return predicted_speedup(assess(work, propose(Strategy::knapsack, network_, work)));
}

void Advisor::set_balance(const command::Balance& balance) {
  balance_ = balance;
  policy_ = {};
  checked_at_ms_ = now_ms_;
  if (take_request()) awaiting_answer_ = false;
}

void Advisor::check(const Workload& work) {
  const double span_ms = now_ms_ - std::exchange(checked_at_ms_, now_ms_);
  LoadCheck found{.times = rank_times(work, work.present), .wall_s = std::exchange(unchecked_s_, 0)};
  // No plan is made where none could pass, so a balanced run pays next to nothing.
  if (diagnosis_.cause != Cause::alternating &&
      std::ranges::max(found.times) > needed_gain(policy_, balance_.threshold) * ideal_time(work)) {
    const Assessment move = assess(work, propose(balance_.strategy, network_, work));
    found.gain = move.gain();
    found.lost_s = saving_s_per_ms(move) * span_ms;
    // Spreading pays for every hot spot to come, so the first one need not last as long.
    found.move_cost_s =
        move_cost_s(move) / (work.spreads_areas && !policy_.since_move_s ? kEarlierSpreading : 1);
  }
  policy_ = after_check(policy_, found, balance_.threshold);
  if (!policy_.moves) return;
  request_ = {std::string(kAutomaticOrigin), 0,
              fmt::format("rebalance {} force", name_of(balance_.strategy))};
  awaiting_answer_ = true;
}

// A node whose threads outnumber its cores needs the time for all its work, however evenly that is shared.
double Advisor::work_s_per_ms(std::span<const double> rank_times) const {
  double longest = std::ranges::max(rank_times) / run_.lanes();
  const std::vector<double> by_node = loads(rank_times, run_.node_of_rank, run_.nodes.size());
  for (size_t node = 0; node < by_node.size() && run_.backend == "cpu"; ++node)
    longest = std::max(longest, by_node[node] / run_.nodes[node].cores);
  return longest;
}

double Advisor::saving_s_per_ms(const Assessment& move) const {
  if (!costs_.has_measured()) return NAN;
  std::vector<double> after = move.times_after;
  *std::ranges::max_element(after) *= move.efficiency_after / reachable_balance(move);
  return work_s_per_ms(move.times_before) - work_s_per_ms(after);
}

void Advisor::note_overhead(const Frame& frame) {
  std::vector<double> useful_s(frame.ranks.size());
  std::ranges::transform(frame.ranks, useful_s.begin(), &RankSample::useful_s);
  overheads_.push_back((frame.wall_s - work_s_per_ms(useful_s)) / (frame.end_ms - frame.begin_ms));
  if (overheads_.size() > kOverheadFrames) overheads_.pop_front();
}

// Only the work shrinks. The rest of the wall time is taken at its median, since the program that asks for
// the prediction has just taken a core to start.
double Advisor::predicted_speedup(const Assessment& move) const {
  if (!describe_oversubscription(run_).empty()) return NAN;  // the scheduler then decides the pace
  if (overheads_.empty() || move.longest_before <= 0) return move.gain();
  std::vector<double> sorted(overheads_.begin(), overheads_.end());
  std::ranges::sort(sorted);
  const double before = work_s_per_ms(move.times_before) + std::max(sorted[(sorted.size() - 1) / 2], 0.0);
  return before / (before - kUsualShareSaved * saving_s_per_ms(move));
}

// A tile shares its rows with a group of others, at both ends of its move, and all of those are redrawn.
double Advisor::rebuilt_share(const Assessment& move) const {
  constexpr double kNeuronsOfGroup = 40'000;
  const double groups_of_thread =
      static_cast<double>(run_.neurons) / run_.ranks / run_.lanes() / kNeuronsOfGroup;
  return std::min(static_cast<double>(move.tiles) / std::max(groups_of_thread, 1.0), 1.0);
}

// Every answer gives the diagnosis's figure. Until a placement has one, there are only the tiles' costs.
double Advisor::load_balance(double by_costs) const {
  return diagnosis_.cause != Cause::unknown ? diagnosis_.efficiency.balance : by_costs;
}

void Advisor::describe_move(const Assessment& move, Details& details) const {
  const double saving = saving_s_per_ms(move), speedup = predicted_speedup(move);
  details.set("bytes_to_move", static_cast<uint64_t>(move.bytes));
  details.set("efficiency_before", load_balance(move.efficiency_before));
  details.set("efficiency_predicted", reachable_balance(move));
  details.set("speedup_ceiling", move.ceiling);
  details.set("speedup_predicted", speedup);
  details.set("break_even_s", saving > 0 ? move_cost_s(move) / (speedup - 1) : NAN);
}

void Advisor::begin_move(const Assessment& move) {
  if (measured_) report_gain();
  measured_ = {move, predicted_speedup(move), workload().present, costs_.weights(), pace_};
}

void Advisor::finish_move(bool done, double stall_s) {
  if (!done || !measured_) return measured_.reset();
  MeasuredMove& measured = *measured_;
  measured.moved_at_ms = checked_at_ms_ = now_ms_;
  policy_.checks_in_a_row = 0;
  policy_.lost_s = 0;
  stall_s_ = stall_s;
  // With a core to spare, building takes nothing from the simulation.
  if (const SpanLoad& before = measured.before.load, &during = measured.during.load;
      before.span_ms > 0 && during.span_ms > 0) {
    const double lost_s = during.wall_s - during.span_ms * before.wall_s_per_ms();
    rebuild_s_ = std::midpoint(rebuild_s_, std::max(lost_s, 0.0) / rebuilt_share(measured.move));
  }
  recent_ = lasting_ = {};
  speedup_expires_s_ = 0;
  pace_ = {};
  diagnosis_ = {};
}

void Advisor::report_gain() {
  const MeasuredMove measured = *std::exchange(measured_, std::nullopt);
  if (!measured.moved_at_ms || measured.after.load.span_ms <= 0) return;
  policy_ = after_move(policy_, efficiency(measured.after.load.useful_s()) > measured.move.efficiency_before);
  const Speedup speedup = measure_speedup(measured.before, measured.after, measured.left,
                                          costs_.updates_per_ms(), measured.weights);
  Details details;
  details.set("rebalance_time_ms", *measured.moved_at_ms);
  details.set("speedup_predicted", measured.speedup_predicted);
  details.set("speedup_measured", speedup.factor);
  if (!speedup.obstacle.empty()) details.set("speedup_unmeasured", speedup.obstacle);
  details.set("efficiency_predicted", reachable_balance(measured.move));
  details.set("efficiency_measured", measured.after.load.load_balance());
  results_.push_back(
      {std::string(kEngineOrigin), 0, std::string(kRebalanceResult), now_ms_, true, "", details.to_json()});
}

void Advisor::describe_status(Details& details) const {
  const Workload work = workload();
  details.set("load_balance",
              load_balance(costs_.has_measured() ? efficiency(rank_times(work, work.present)) : NAN));
  details.set("balancing", std::string(balance_.automatic ? "auto" : "off"));
  details.set("cost_source", name_of(costs_.source()));
}

// Times are given for one second of model time.
void Advisor::describe_load(Details& details) const {
  const Workload work = workload();
  const Explanation found = examine(work, [&] { return speedup_of_rebalance(work); });
  describe(found, load_to_judge(), details);
  if (found.cause == Cause::unknown)
    return details.set("diagnosis", std::string("No step has been measured with this placement yet."));
  details.set("rebalancing_helps", found.rebalancing_helps);
  details.set("steadiness", recent_.steadiness());
  details.set("areas", nested(describe_areas(run_, found.areas)));
  details.set("all_areas", nested(describe_areas(run_, costs_by_area(run_, work, std::nullopt))));

  const double scale = 1000 / recent_.span_ms;
  details.set("wall_s", scale * recent_.wall_s);
  Json ranks = Json::array();
  for (const SpanLoad::Rank& rank : recent_.ranks) {
    ranks.push_back({{"update_s", scale * rank.update_s},
                     {"deliver_s", scale * rank.deliver_s},
                     {"transfer_s", scale * rank.transfer_s},
                     {"wait_s", scale * rank.wait_s},
                     {"telemetry_s", scale * rank.telemetry_s},
                     {"slowness", work.slowness[ranks.size()]},
                     {"slowest_share",
                      recent_.sampled_windows > 0 ? rank.slowest_windows / recent_.sampled_windows : NAN}});
  }
  details.set("ranks", nested(ranks));

  Json sources;
  for (size_t s = 0; s < Names<CostSource>::all.size(); ++s) {
    const CostModel::Quality quality = costs_.quality(static_cast<CostSource>(s));
    sources[Names<CostSource>::all.at(s)] = {{"overhead", quality.overhead},
                                             {"prediction_error", quality.error}};
  }
  sources["counts"]["update_s"] = costs_.weights().update_s;
  sources["counts"]["event_s"] = costs_.weights().event_s;
  details.set("cost_source", name_of(costs_.source()));
  details.set("cost_sources", nested(sources));
}

}  // namespace spikehelm
