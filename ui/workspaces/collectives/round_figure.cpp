#include "ui/workspaces/collectives/round_figure.h"

#include <map>

#include "ui/store/memory_wording.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {
namespace {

constexpr uint32_t kLongestTrail = 8;

void describeRun(const Experiment& run, RoundFigure& figure) {
  figure.title = run.title();
  if (!run.has_run) {
    figure.counts = "Not run yet";
    return;
  }
  figure.counts = QString("%1 · %2 · %3")
                      .arg(formatCount(run.rounds, "round"), formatCount(run.messages, "message"),
                           formatBytes(run.total_bytes));
  if (reduces(run.spec.collective) && run.spec.op == Operator::subtract) {
    figure.check =
        QString("Gives %1 · in order %2 · MPI %3")
            .arg(formatSigned(run.result), formatSigned(run.in_order), formatSigned(run.mpi_result));
    figure.check_fails = run.result != run.in_order;
  } else {
    figure.check = run.matches_mpi ? "The result equals MPI's" : "The result differs from MPI's";
    figure.check_fails = !run.matches_mpi;
  }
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

  const uint32_t last = std::min(round, experiment.rounds);
  const uint32_t trail =
      figure.spec.collective == Collective::broadcast ? std::clamp(experiment.rounds, 1U, kLongestTrail) : 1;
  figure.columns = trail + 1;
  figure.in_flight = round > 0 && round == last;
  figure.caption = last == 0 ? "At the start" : "Finished after " + formatCount(last, "round");
  Contents contents = initial_contents(schedule);
  for (uint32_t index = 0; index < last; ++index) {
    const Round planned = schedule.round(index);
    if (index + trail >= last) {
      figure.states.push_back(contents);
      figure.arrows.push_back(arrowsOf(experiment, planned, index + 1));
    }
    if (index + 1 == round) figure.caption = captionOf(figure.arrows.back(), planned.size(), round);
    carry_out(schedule, planned, contents);
  }
  figure.states.push_back(std::move(contents));
  if (reduces(figure.spec.collective)) figure.brackets = bracketsOf(figure);
  return figure;
}

QString blockLabel(const RoundFigure& figure, const Content& content, uint32_t slot) {
  const Collective collective = figure.spec.collective;
  if (reduces(collective)) return formatSigned(content.value);
  if (collective == Collective::broadcast) return {};
  return QString::number((content.origins[0] + (collective == Collective::alltoall ? slot : 0)) %
                         figure.ranks);
}

QString withBrackets(const Content& content) {
  const QString value = formatSigned(content.value);
  return content.origins.size() > 1 ? value + " = " + text(content.formula).replace('-', "−") : value;
}

QString colorKey(Collective collective) {
  if (collective == Collective::broadcast)
    return "Each row is a rank, round after round. A block is the root's data.";
  const QString rows = "Each rank, before and after the round. ";
  if (reduces(collective)) return rows + "Colours are the ranks that a value includes.";
  if (collective == Collective::scatter) return rows + "A block's colour is its destination's.";
  if (collective == Collective::alltoall)
    return rows + "A block's colour is its origin's, and its number its destination.";
  return rows + "A block's colour is its origin's.";
}

}  // namespace spikehelm::ui
