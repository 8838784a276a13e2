#pragma once

#include <QTimer>
#include <QVariantAnimation>
#include <QWidget>
#include <array>
#include <filesystem>
#include <thread>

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
  void setNote(const QString& note) { note_ = note; }  // for a side without an experiment

  // Returns at once, and says in words if saving fails later. Throws InputError for a name that cannot do.
  void save(const std::filesystem::path& file);

 protected:
  void hideEvent(QHideEvent* event) override;

 private:
  QWidget* makeStepper();
  std::vector<ExperimentPtr> shown() const;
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
  QPushButton *play_ = nullptr, *save_ = nullptr;
  QWidget* stepper_ = nullptr;
  QString note_ = "No experiment is chosen.";
  QTimer player_;
  QVariantAnimation flight_;  // of the arrows, while it plays
  std::jthread saver_;
};

}  // namespace spikehelm::ui
