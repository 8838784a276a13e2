// How long each stimulus, silence and edit was in force.
#pragma once

#include <QString>

#include "ui/store/history.h"

namespace spikehelm::ui {

struct Period {
  enum class Kind { stimulus, silence, edit, moment };  // the last is a `set` of a state variable

  Kind kind = Kind::edit;
  TimeRange time;                     // it ends at infinity while nothing is known to end it
  QString label;                      // a few words, as in "I → all ×0.6"
  const Outcome* outcome = nullptr;   // null if it began before the history did
  std::vector<uint32_t> populations;  // on which it acts, in order
};

// Those that touch the range, in the order of their commands. They are valid until the history next changes.
// An edit lasts until later ones have replaced all of it. A stimulus or a silence that ends early for only
// some of its populations gives a period for each part.
std::vector<Period> periodsIn(const History& history, TimeRange range);

}  // namespace spikehelm::ui
