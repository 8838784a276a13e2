#pragma once

#include <QWidget>

#include "ui/store/lines.h"

class QComboBox;

namespace spikehelm::ui::experiment {

// A trial set on one of the lines that are at hand. The pointers are valid until the next frame.
struct SetOnLine {
  LineId line = kPresentLine;
  uint64_t number = 0;
  const History* history = nullptr;
  const TrialSet* set = nullptr;
  QString name;
};

// The strip that chooses the sets and how they are shown.
class TrialChoices : public QWidget {
 public:
  explicit TrialChoices(Session& session);

  void showRun();

  // Until the user chooses, the newest set is shown, under the same set of the line that is compared.
  void followNewest();

  // Brings the lists up to date, and returns the chosen set and then any that is laid over it.
  std::vector<SetOnLine> chosenSets();

  bool wantsPopulations() const;
  double binMs() const;
  double afterMs() const;  // how much to show after the onset

 private:
  Session& session_;
  QComboBox *set_, *overlay_, *rows_, *bin_, *span_;
  std::optional<QString> chosen_set_, chosen_overlay_;  // by name
};

}  // namespace spikehelm::ui::experiment
