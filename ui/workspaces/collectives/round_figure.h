// A round of a collective as a plain value: a row for each rank, with its buffer before and after, and the
// messages in between. The arrows are as recorded; the buffers follow from the schedule.
#pragma once

#include "engine/protocol/collective/contents.h"
#include "ui/workspaces/collectives/experiments.h"

namespace spikehelm::ui {

struct Arrow {
  RecordedMessage message;
  Slots blocks;
};

struct RoundFigure {
  QString title, counts, check;                                       // the lines above
  enum class Verdict { none, holds, fails } verdict = Verdict::none;  // of the check
  QString note;                                                       // said in place of the rows

  CollectiveSpec spec;
  uint32_t ranks = 0;
  uint32_t columns = 2;          // of buffers, with those still to come
  std::vector<Contents> states;  // from the left; a broadcast keeps earlier rounds, to show its tree
  std::vector<std::vector<Arrow>> arrows;  // after each state but the last
  bool in_flight = false;                  // the last arrows are the present round's
  QString caption;                         // of the present round
  QString brackets;                        // of a reduction: what one rank holds
  std::optional<uint32_t> selected_rank;
  Experiment::Source source =
      Experiment::Source::plan;  // a program's block lists the ranks it has heard from
  std::vector<uint32_t> cycle;   // of a deadlock, which is drawn in place of the rows
  double progress = 1;           // how far the present round's messages have come
};

// Round 0 is the start, and one beyond the last shows the end.
RoundFigure roundFigure(const Experiment& experiment, uint32_t round,
                        std::optional<uint32_t> selected_rank = {});

QString blockLabel(const RoundFigure& figure, const Content& content, uint32_t slot);  // a number
QString withBrackets(const Content& content);                                          // −1 = (1 − 2)
QString colorKey(const std::vector<ExperimentPtr>& side_by_side);                      // a sentence

}  // namespace spikehelm::ui
