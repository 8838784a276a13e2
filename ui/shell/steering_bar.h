#pragma once

#include <QToolBar>
#include <functional>

#include "engine/protocol/command.h"

class QComboBox;
class QToolButton;

namespace spikehelm::ui {

class Session;
class StimulusForm;
enum class Glyph;

// The controls. They show what the latest frame says, never what was merely asked for.
class SteeringBar : public QToolBar {
 public:
  explicit SteeringBar(Session& session);

 private:
  QToolButton* addButton(const QString& name, Glyph glyph, const QString& help,
                         std::function<std::string()> command);
  QComboBox* addChoice(const QString& name, const QString& help, const QString& verb);
  void addStimulus();
  void showStimulus();
  void showState();

  Session& session_;
  StimulusForm* stimulus_form_;
  QToolButton *pause_ = nullptr, *stimulate_ = nullptr;
  QComboBox *speed_ = nullptr, *memory_level_ = nullptr, *exchange_ = nullptr;
  bool shows_paused_ = false;
};

}  // namespace spikehelm::ui
