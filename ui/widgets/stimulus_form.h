#pragma once

#include <QWidget>
#include <map>

#include "engine/protocol/command.h"
#include "engine/protocol/frame.h"

class QComboBox;
class QDoubleSpinBox;
class QFormLayout;

namespace spikehelm::ui {

// Holds the stimulus that the Stimulate button sends.
class StimulusForm : public QWidget {
  Q_OBJECT

 public:
  StimulusForm();

  void setTargets(const RunInfo& run);
  void setTarget(const std::string& name);
  void setStimulus(const command::Stimulate& stimulus);
  command::Stimulate stimulus() const;

 signals:
  void changed();
  void submitted();

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  QDoubleSpinBox* addNumber(const QString& name, const char* argument, const QString& unit, double value,
                            int decimals = 1);
  void showFieldsOfInput();
  void suitWeightToTarget();

  QFormLayout* form_;
  QComboBox *target_, *input_;
  QDoubleSpinBox *current_, *rate_, *weight_, *duration_;
  std::map<QString, double> weights_;  // by unit, the last that was chosen
};

}  // namespace spikehelm::ui
