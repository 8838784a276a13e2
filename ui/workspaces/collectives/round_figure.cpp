#include "ui/workspaces/collectives/round_figure.h"

#include <map>

#include "ui/store/memory_wording.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {
namespace {

constexpr uint32_t kLongestTrail = 8;

using Source = Experiment::Source;
using Verdict = RoundFigure::Verdict;

void describeRun(const Experiment& run, RoundFigure& figure) {
  figure.title = run.title();
  figure.source = run.source;
  if (run.source == Source::plan) {
    figure.counts = "Not run yet";
    return;
  }
  figure.counts = QString("%1 · %2 · %3")
                      .arg(formatCount(run.own ? run.own->effort.rounds : run.rounds, "round"),
                           formatCount(run.messages, "message"), formatBytes(run.total_bytes));
  if (run.source == Source::schedule) {
    figure.check = "The schedule, not a run";
  } else if (run.own && !run.own->cycle.empty()) {
    std::tie(figure.check, figure.verdict) = std::pair("It never ends", Verdict::fails);
  } else if (run.own) {
    figure.check = "As the ranks sent them";
  } else if (reduces(run.spec.collective) && run.spec.op == Operator::subtract) {
    figure.check =
        QString("Gives %1 · MPI gives %2").arg(formatSigned(run.result), formatSigned(run.mpi_result));
    figure.verdict = run.matches_mpi ? Verdict::holds : Verdict::fails;
  } else {
    figure.check = run.matches_mpi ? "The result equals MPI's" : "The result differs from MPI's";
    figure.verdict = run.matches_mpi ? Verdict::holds : Verdict::fails;
  }
}

// A whole vector's way is known from the messages alone, whichever tree the recording's engine used.
Round transfersOf(const Experiment& run, const Schedule& schedule, uint32_t index) {
  if (!run.own && (run.spec.collective != Collective::broadcast || schedule.slot_count() > 1))
    return schedule.round(index);
  Round round;
  for (const RecordedMessage& message :
       std::ranges::equal_range(run.listed, index + 1, {}, &RecordedMessage::round))
    round.push_back({message.sender, message.receiver});
  return round;
}

Contents heardAfter(const Recognition& own, uint32_t round) {
  Contents contents;
  for (const RankSet& heard : heard_from(own.messages, own.ranks, round)) {
    std::vector<uint32_t>& origins = contents.emplace_back(1)[0].origins;
    for (uint32_t rank = 0; rank < own.ranks; ++rank) {
      if (heard[rank] && (own.collective != Collective::broadcast || rank == own.root))
        origins.push_back(rank);
    }
  }
  return contents;
}

std::vector<Arrow> arrowsOf(const Experiment& run, const Round& planned, uint32_t round) {
  std::map<std::pair<uint32_t, uint32_t>, Slots> blocks;
  for (const Transfer& transfer : planned) blocks[{transfer.sender, transfer.receiver}] = transfer.blocks;
  std::vector<Arrow> arrows;
  for (const RecordedMessage& message : run.listed) {
    if (message.round != round) continue;
    const auto found = blocks.find({message.sender, message.receiver});
    arrows.push_back({message, found != blocks.end() ? found->second : Slots{0, 0}});
  }
  return arrows;
}

QString captionOf(const std::vector<Arrow>& arrows, size_t planned, uint32_t round) {
  const QString start = QString("Round %1: ").arg(round);
  if (arrows.size() < planned)
    return start + QString("%1 of %2 messages listed").arg(arrows.size()).arg(planned);
  uint64_t least = UINT64_MAX, most = 0;
  for (const Arrow& arrow : arrows) {
    least = std::min(least, arrow.message.bytes);
    most = std::max(most, arrow.message.bytes);
  }
  return start + formatCount(std::ssize(arrows), "message") + (least == most ? " of " : " of up to ") +
         formatBytes(most);
}

// Of the selected rank, or else of the one that has combined the most.
QString bracketsOf(const RoundFigure& figure) {
  const Contents& state = figure.states.back();
  const auto size = [](const Content& content) { return content.origins.size(); };
  const auto fullest = [&](uint32_t rank) { return std::ranges::max_element(state[rank], {}, size); };
  uint32_t shown = figure.selected_rank.value_or(figure.spec.root);
  for (uint32_t rank = 0; rank < figure.ranks && !figure.selected_rank; ++rank) {
    if (size(*fullest(rank)) > size(*fullest(shown))) shown = rank;
  }
  const QString part =
      state[shown].size() > 1 ? QString(", in part %1,").arg(fullest(shown) - state[shown].begin()) : "";
  return QString("Rank %1%2 holds %3").arg(shown).arg(part, withBrackets(*fullest(shown)));
}

QString keyOf(const Experiment& experiment) {
  const Collective collective = experiment.spec.collective;
  if (experiment.own && experiment.listed.empty()) return {};
  const QString rows = "Each rank, before and after the round. ";
  if (collective == Collective::broadcast) {
    return Schedule(experiment.spec, experiment.ranks).slot_count() > 1
               ? rows + "A block is a part of the root's data."
               : "Each row is a rank, round after round. A block is the root's data.";
  }
  if (experiment.own || collective == Collective::barrier)
    return rows + "Colours are the ranks that it has heard from.";
  if (reduces(collective)) return rows + "Colours are the ranks that a value includes.";
  if (collective == Collective::scatter) return rows + "A block's colour is its destination's.";
  if (collective == Collective::alltoall)
    return rows + "A block's colour is its origin's, and its number its destination.";
  return rows + "A block's colour is its origin's.";
}

}  // namespace

RoundFigure roundFigure(const Experiment& experiment, uint32_t round, std::optional<uint32_t> selected_rank) {
  RoundFigure figure;
  describeRun(experiment, figure);
  if (experiment.ranks > kMostDrawnRanks) {
    figure.note = QString("Rounds are drawn for up to %1 ranks.").arg(kMostDrawnRanks);
    return figure;
  }
  const Schedule schedule(experiment.spec, experiment.ranks);
  figure.spec = schedule.spec();
  figure.ranks = experiment.ranks;
  if (selected_rank < figure.ranks) figure.selected_rank = selected_rank;

  if (experiment.own && !experiment.own->cycle.empty() && round >= experiment.rounds) {
    figure.cycle = experiment.own->cycle;
    figure.caption = "Each rank waits for the next";
    return figure;
  }

  const uint32_t last = std::min(round, experiment.rounds);
  const bool shows_tree = figure.spec.collective == Collective::broadcast && schedule.slot_count() == 1;
  const uint32_t trail = shows_tree ? std::clamp(experiment.rounds, 1U, kLongestTrail) : 1;
  figure.columns = trail + 1;
  figure.in_flight = round > 0 && round == last;
  figure.caption = last == 0 ? "At the start" : "Finished after " + formatCount(last, "round");
  Contents contents = initial_contents(schedule);
  for (uint32_t index = 0; index < last; ++index) {
    const Round planned = transfersOf(experiment, schedule, index);
    if (index + trail >= last) {
      figure.states.push_back(experiment.own ? heardAfter(*experiment.own, index) : contents);
      figure.arrows.push_back(arrowsOf(experiment, planned, index + 1));
    }
    if (index + 1 == round) figure.caption = captionOf(figure.arrows.back(), planned.size(), round);
    if (!experiment.own) carry_out(schedule, planned, contents);
  }
  figure.states.push_back(experiment.own ? heardAfter(*experiment.own, last) : std::move(contents));
  if (reduces(figure.spec.collective) && !experiment.own) figure.brackets = bracketsOf(figure);
  return figure;
}

QString blockLabel(const RoundFigure& figure, const Content& content, uint32_t slot) {
  const Collective collective = figure.spec.collective;
  if (collective == Collective::broadcast) return figure.states[0][0].size() > 1 ? QString::number(slot) : "";
  if (figure.source == Source::program)
    return QString("%1 of %2").arg(content.origins.size()).arg(figure.ranks);
  if (reduces(collective)) return formatSigned(content.value);
  return QString::number((content.origins[0] + (collective == Collective::alltoall ? slot : 0)) %
                         figure.ranks);
}

QString withBrackets(const Content& content) {
  const QString value = formatSigned(content.value);
  return content.origins.size() > 1 ? value + " = " + text(content.formula).replace('-', "−") : value;
}

QString colorKey(const std::vector<ExperimentPtr>& side_by_side) {
  QStringList keys;
  for (const ExperimentPtr& each : side_by_side) keys << keyOf(*each);
  keys.removeAll(QString());
  keys.removeDuplicates();
  return keys.size() == 2 ? "Left: " + keys.join(" Right: ") : keys.join(' ');
}

}  // namespace spikehelm::ui
