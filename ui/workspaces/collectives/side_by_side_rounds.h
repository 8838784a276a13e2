#pragma once

#include <QTimer>
#include <QWidget>
#include <array>

#include "ui/workspaces/collectives/experiments.h"

class QLabel;
class QPushButton;
class QSlider;
class QBoxLayout;

namespace spikehelm::ui {

class RoundView;
class Session;

// Two experiments side by side, which step through their rounds together.
class SideBySideRounds : public QWidget {
 public:
  using Pair = std::array<ExperimentPtr, 2>;  // either may be null

  explicit SideBySideRounds(Session& session);

  void setExperiments(const Pair& pair);  // goes to round 1, if they are others than before
  const Pair& experiments() const { return pair_; }
  void replaceTitle(size_t side, QWidget* widget);
  void followFocus();

 protected:
  void hideEvent(QHideEvent* event) override;

 private:
  QWidget* makeStepper();
  void stepBy(int rounds);
  void setPlaying(bool playing);
  void showRound();

  Session& session_;
  Pair pair_;
  std::array<QBoxLayout*, 2> sides_{};
  std::array<RoundView*, 2> views_{};
  std::optional<uint32_t> selected_rank_;
  QSlider* round_;
  QLabel *position_, *key_;
  QPushButton* play_ = nullptr;
  QWidget* stepper_ = nullptr;
  QTimer player_;
};

}  // namespace spikehelm::ui
