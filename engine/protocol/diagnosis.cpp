#include "engine/protocol/diagnosis.h"

#include <nlohmann/json.hpp>
#include <numeric>

#include "engine/base/error.h"
#include "engine/base/knapsack.h"
#include "engine/protocol/recording.h"

namespace spikehelm {
namespace {

using Json = nlohmann::ordered_json;
using Rank = SpanLoad::Rank;

// docs/diagnosis.md explains these bounds.
constexpr double kFairBalance = 0.9, kFairBalanceOnSharedCores = 0.8;
constexpr double kFairSerialisation = 0.8, kFairCommunication = 0.7, kFairEfficiency = 0.85;
constexpr double kLongOffCpu = 0.2, kLeastLoss = 0.05;  // shares of the wall time
constexpr double kMostOfTheWaiting = 0.6;
constexpr double kUnfairQueue = 3;  // times what a rank's share of the cores explains
constexpr size_t kMostListed = 8;

double sum_of(const SpanLoad& load, double Rank::*member) {
  double sum = 0;
  for (const Rank& rank : load.ranks) sum += rank.*member;
  return sum;
}

std::vector<uint32_t> in_falling_order(const SpanLoad& load, const std::function<double(const Rank&)>& of) {
  std::vector<uint32_t> ranks(load.ranks.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  std::ranges::stable_sort(ranks, std::greater(), [&](uint32_t rank) { return of(load.ranks[rank]); });
  return ranks;
}

double threads_per_core(const RunInfo& run, const NodeInfo& node) {
  return node.cores > 0 ? static_cast<double>(node.ranks) * run.lanes() / node.cores : 0;
}

// Tries the causes in turn. Each test fills in the diagnosis if it applies.
class Examination {
 public:
  Examination(const RunInfo& run, const SpanLoad& load)
      : run_(run), load_(load), lasting_balance_(efficiency(load.useful_s())) {
    found_.efficiency = load.efficiency();
    found_.slowest_rank = in_falling_order(load, &Rank::useful_s)[0];
    // Ranks that sleep through their useful time do not compete for cores.
    const bool computes =
        !run.is_program || 2 * sum_of(load, &Rank::asleep_s) < sum_of(load, &Rank::useful_s);
    queued_ = sum_of(load, &Rank::queued_s) / (load.wall_s * static_cast<double>(load.ranks.size()));
    shares_cores_ = computes && queued_ > kLongOffCpu;
  }

  Diagnosis conclude() && {
    if (!(is_deadlocked() || is_alone() || is_descheduled() || alternates_by_window() || is_uneven() ||
          has_late_sender() || lacks_cores() || takes_turns() || communicates_too_much())) {
      say(Cause::none, "No rank holds the others up (load balance {}, communication efficiency {}).",
          percent(found_.efficiency.balance), percent(found_.efficiency.communication));
    }
    return std::move(found_);
  }

 private:
  template <class... Values>
  bool say(Cause cause, fmt::format_string<Values...> words, Values&&... values) {
    found_.cause = cause;
    found_.sentence = fmt::format(words, std::forward<Values>(values)...);
    return true;
  }

  std::string of_wall(double seconds) const { return percent(std::min(seconds / load_.wall_s, 1.0)); }

  bool is_deadlocked() {
    if (load_.deadlock.empty()) return false;
    found_.slowest_rank = load_.deadlocked_rank;
    return say(Cause::deadlock, "{}", load_.deadlock);
  }

  bool is_alone() {
    return load_.ranks.size() == 1 &&
           say(Cause::none, "One rank does all the work, so there is nothing to balance.");
  }

  // A rank that waits for others yields its core, so only the queueing during its work counts.
  double queued_at_work_s(uint32_t r) const {
    const Rank& rank = load_.ranks[r];
    const double crowding = run_.nodes.empty() ? 0 : threads_per_core(run_, run_.nodes[run_.node_of_rank[r]]);
    const double running_s = std::max(load_.wall_s - rank.queued_s - rank.stopped_s - rank.asleep_s, 0.0);
    if (crowding > 1 && rank.queued_s < kUnfairQueue * crowding * running_s) return 0;
    if (run_.is_program) return rank.queued_s * rank.useful_s / load_.wall_s;
    // The engine's useful time is CPU time, so its imbalance is true whatever else runs, and comes first.
    if (crowding > 1 || lasting_balance_ < kFairBalance) return 0;
    return std::clamp(load_.wall_s - rank.useful_s - rank.wait_s - rank.transfer_s, 0.0, rank.queued_s);
  }

  bool is_descheduled() {
    std::vector<double> off_s(load_.ranks.size());
    for (uint32_t rank = 0; rank < off_s.size(); ++rank)
      off_s[rank] = load_.ranks[rank].stopped_s + queued_at_work_s(rank);
    const auto worst = static_cast<uint32_t>(std::ranges::max_element(off_s) - off_s.begin());
    std::ranges::sort(off_s);
    if (off_s.back() - off_s[(off_s.size() - 1) / 2] < kLongOffCpu * load_.wall_s ||
        found_.efficiency.parallel() > kFairEfficiency)
      return false;
    found_.slowest_rank = worst;
    return say(Cause::descheduled,
               "Rank {} holds the others up because it is kept off its CPU for {} of the time: {}.", worst,
               of_wall(off_s.back()),
               2 * load_.ranks[worst].stopped_s > off_s.back()
                   ? "something stops it, such as a signal or a debugger"
                   : "it waits for a core that something else is using");
  }

  bool alternates_by_window() {
    // A core that runs several ranks evens out their turns.
    if (std::ranges::any_of(run_.nodes,
                            [&](const NodeInfo& node) { return threads_per_core(run_, node) > 2; }))
      return false;
    if (load_.steadiness() >= std::min(kFairSerialisation, lasting_balance_)) return false;
    return say(Cause::alternating, "The slowest rank keeps changing, which adds {} to the time of the work.",
               percent(1 / load_.steadiness() - 1));
  }

  bool is_uneven() {
    const double balance = lasting_balance_, longest_s = load_.ranks[found_.slowest_rank].useful_s;
    const double lost_s = longest_s * (1 - balance);
    // A program's useful time is wall time, which the scheduler distorts on shared cores.
    const bool is_distorted = run_.is_program && shares_cores_;
    if (balance >= (is_distorted ? kFairBalanceOnSharedCores : kFairBalance)) return false;
    const double other_loss_s = shares_cores_ ? 0 : load_.wall_s - longest_s;
    if (run_.is_program && lost_s < std::max(kLeastLoss * load_.wall_s, other_loss_s / 2)) return false;

    std::string gain;
    if (shares_cores_) {
      gain = fmt::format(" No gain can be predicted, because {}.", why_cores_are_shared());
    } else if (run_.is_program) {
      found_.speedup = load_.wall_s / (load_.wall_s - lost_s);
      gain = fmt::format(" An even load would make the run about {:.2f} times as fast.", found_.speedup);
    }
    return say(Cause::imbalance,
               "Rank {} holds the others up (load balance {}) because it works {:.2f} times as long as the "
               "mean rank.{}",
               found_.slowest_rank, percent(found_.efficiency.balance), 1 / balance, gain);
  }

  bool is_serialised() const {
    return run_.is_program && found_.efficiency.serialisation < kFairSerialisation;
  }

  // Of two ranks with even loads, each must wait for the other equally long.
  bool has_late_sender() {
    const uint32_t late = in_falling_order(load_, &Rank::caused_s)[0];
    const double share = load_.ranks[late].caused_s / sum_of(load_, &Rank::caused_s);
    if (!is_serialised() || load_.ranks.size() < 3 || !(share > kMostOfTheWaiting)) return false;
    found_.slowest_rank = late;
    return say(Cause::late_sender,
               "Rank {} is late: it causes {} of all waiting, although the load is even ({}). It works while "
               "the others wait for it, and waits while they work (serialisation efficiency {}).",
               late, percent(share), percent(found_.efficiency.balance),
               percent(found_.efficiency.serialisation));
  }

  std::string why_cores_are_shared() const {
    const std::string crowded = describe_oversubscription(run_);
    return crowded.empty() ? "other programs use the same cores" : crowded;
  }

  bool lacks_cores() {
    if (!shares_cores_ || found_.efficiency.communication >= kFairCommunication) return false;
    return say(Cause::oversubscribed,
               "The ranks lack cores: {}, so a rank waits for one {} of the time. That matters more than the "
               "load balance ({}).",
               why_cores_are_shared(), percent(std::min(queued_, 1.0)), percent(found_.efficiency.balance));
  }

  bool takes_turns() {
    if (!is_serialised() || found_.efficiency.serialisation > found_.efficiency.transfer()) return false;
    return say(Cause::alternating,
               "The ranks take turns: the load is even ({}), but they wait for each other's work, and no one "
               "rank is the cause (serialisation efficiency {}).",
               percent(found_.efficiency.balance), percent(found_.efficiency.serialisation));
  }

  bool communicates_too_much() {
    // The messages are not to blame for the time in which any rank had no core, since all then wait for it.
    const double queued = sum_of(load_, &Rank::queued_s) / load_.wall_s;
    if (found_.efficiency.communication >= kFairCommunication * (1 - std::min(queued, kLongOffCpu)))
      return false;
    return say(Cause::communication,
               "Even the busiest rank, {}, works only {} of the time, mostly because of the messages "
               "themselves (transfer efficiency {}).",
               found_.slowest_rank, percent(found_.efficiency.communication),
               percent(found_.efficiency.transfer()));
  }

  const RunInfo& run_;
  const SpanLoad& load_;
  double lasting_balance_;  // of the ranks' totals, which is the part that moving work can mend
  Diagnosis found_;
  double queued_ = 0;  // the mean rank's share of the wall time
  bool shares_cores_ = false;
};

Json list_late_senders(const SpanLoad& load) {
  Json list = Json::array();
  for (const uint32_t rank : in_falling_order(load, &Rank::caused_s)) {
    const double caused_s = load.ranks[rank].caused_s;
    if (list.size() == kMostListed || caused_s <= 0) break;
    std::vector<std::pair<double, uint32_t>> waits;
    for (auto each = load.late_s.lower_bound({rank, 0}); each != load.late_s.lower_bound({rank + 1, 0});
         ++each)
      waits.emplace_back(-each->second, each->first.second);
    std::ranges::sort(waits);
    Json waiting = Json::array();
    for (const auto& wait : std::span(waits).first(std::min(waits.size(), kMostListed)))
      waiting.push_back(wait.second);
    list.push_back(
        {{"rank", rank}, {"share", caused_s / sum_of(load, &Rank::caused_s)}, {"waiting_ranks", waiting}});
  }
  return list;
}

Json list_off_cpu(const SpanLoad& load) {
  Json list = Json::array();
  for (const uint32_t r :
       in_falling_order(load, [](const Rank& each) { return each.queued_s + each.stopped_s; })) {
    if (list.size() == kMostListed) break;
    const Rank& rank = load.ranks[r];
    list.push_back({{"rank", r},
                    {"queued", rank.queued_s / load.wall_s},
                    {"stopped", rank.stopped_s / load.wall_s},
                    {"asleep", rank.asleep_s / load.wall_s}});
  }
  return list;
}

}  // namespace

Diagnosis diagnose(const RunInfo& run, const SpanLoad& load) {
  if (run.is_program && std::ranges::any_of(run.nodes, [](const NodeInfo& node) { return node.cores == 0; }))
    return {.sentence = "There is no diagnosis, because some ranks have not reported."};
  if (load.efficiency().communication <= 0 && load.deadlock.empty()) return {};
  return Examination(run, load).conclude();
}

SpanLoad read_load(const std::filesystem::path& folder, double from_ms, double to_ms, RunInfo& run) {
  RecordingReader recording(folder / kRecordingFile);
  run = recording.run();
  SpanLoad load;
  for (std::optional<Frame> frame; (frame = recording.next()) && frame->begin_ms < to_ms;) {
    const double shared_ms = std::min(frame->end_ms, to_ms) - std::max(frame->begin_ms, from_ms);
    if (shared_ms > 0) load.add(run, *frame, shared_ms / (frame->end_ms - frame->begin_ms));
  }
  load.end_ms = std::min(load.end_ms, to_ms);
  return load;
}

void refuse_span(const Command& diagnose) {
  if (diagnose.has("from") || diagnose.has("to"))
    refuse(
        "a span is diagnosed from the recording, so give 'spikehelm steer' the run's folder on this machine");
}

std::string describe_oversubscription(const RunInfo& run) {
  const auto worst = std::ranges::max_element(
      run.nodes, {}, [&](const NodeInfo& node) { return threads_per_core(run, node); });
  if (worst == run.nodes.end() || threads_per_core(run, *worst) <= 1) return {};
  return fmt::format("{} is oversubscribed, with {} {} on {} {}",
                     run.nodes.size() > 1 ? worst->name : "the machine", worst->ranks * run.lanes(),
                     run.lanes() > 1 ? "threads" : "ranks", worst->cores,
                     worst->cores > 1 ? "cores" : "core");
}

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

void describe(const Diagnosis& found, const SpanLoad& load, Details& details) {
  details.set("diagnosis",
              found.sentence.empty() ? "Nothing has been measured in this time." : found.sentence);
  details.set("cause", name_of(found.cause));
  if (found.cause == Cause::unknown) return;
  details.set("slowest_rank", uint64_t{found.slowest_rank});
  details.set("load_balance", found.efficiency.balance);
  details.set("communication_efficiency", found.efficiency.communication);
  details.set("serialisation_efficiency", found.efficiency.serialisation);
  details.set("transfer_efficiency", found.efficiency.transfer());
  details.set("parallel_efficiency", found.efficiency.parallel());
  details.set("speedup_predicted", found.speedup);
  details.set("late_senders", Details::Json{list_late_senders(load).dump()});
  details.set("off_cpu", Details::Json{list_off_cpu(load).dump()});
}

void describe(const Diagnosis& found, Frame& frame) {
  frame.diagnosis = found.sentence;
  frame.cause = name_of(found.cause);
  frame.load_balance = found.efficiency.balance;
  frame.communication_efficiency = found.efficiency.communication;
  frame.serialisation_efficiency = found.efficiency.serialisation;
}

}  // namespace spikehelm
