#pragma once

#include <QWidget>
#include <map>

#include "engine/protocol/command.h"
#include "engine/protocol/frame.h"

class QComboBox;
class QDoubleSpinBox;
class QFormLayout;

namespace spikehelm::ui {

// Holds a stimulus: the one that a Stimulate button sends, or that of each trial.
class StimulusForm : public QWidget {
  Q_OBJECT

 public:
  // A trial can also be a silence. Its form has no button, and its controls' names begin with "Trial".
  enum class Use { stimulus, trial };

  explicit StimulusForm(Use use = Use::stimulus);

  void setTargets(const RunInfo& run);
  void setTarget(const std::string& name);
  void setDuration(double ms);
  void setStimulus(const command::Stimulate& stimulus);
  command::Stimulate stimulus() const;
  std::string commandText() const;

  // Adds a row for a number among the arguments of a verb.
  QDoubleSpinBox* addNumber(const QString& label, const char* verb, const char* argument, const QString& unit,
                            double value, int decimals = 1);
  QFormLayout& rows() const { return *form_; }

 signals:
  void changed();
  void submitted();

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  enum class Input { current, poisson, sine, silence };  // in the order of the list

  Input input() const;
  void nameField(QWidget* control, const QString& words, const QString& help = {}) const;
  void showFieldsOfInput();
  void suitWeightToTarget();

  Use use_;
  RunInfo run_;  // only its areas and populations
  QFormLayout* form_;
  QComboBox *target_, *input_;
  QDoubleSpinBox *current_, *frequency_, *rate_, *weight_, *duration_;
  std::map<QString, double> weights_;  // by unit, the last that was chosen
};

}  // namespace spikehelm::ui
