#pragma once

#include <QWidget>
#include <functional>

#include "ui/workspaces/experiment/edited_model.h"

class QSlider;
class QToolButton;

namespace spikehelm::ui {
class NumberBox;
class TextLine;
}  // namespace spikehelm::ui

namespace spikehelm::ui::experiment {

// What a slider covers. Its box takes any number, and the engine says whether that is allowed.
struct SliderRange {
  double low = 0, high = 1, step = 0.01;

  double nearest(double value) const;  // of its steps
};

constexpr SliderRange kFactorRange{0, 3, 0.05};

// Round numbers about a parameter's value, within what the neuron model allows.
SliderRange rangeAbout(const ParameterInfo& parameter);

// A named value with a slider, an exact box, and a button that resets it if it is edited.
class ValueSlider : public QWidget {
 public:
  enum class Form {
    wide,    // the slider has a line of its own
    narrow,  // all on one line
    once,    // for a state variable: the box holds what a button assigns
  };

  ValueSlider(const QString& name, const QString& unit, const QString& help, SliderRange range, Form form);

  void showValue(const Value& value);  // does nothing while the user drags or types
  void showProposal(double value);     // of a drag elsewhere

  // For the forms on one line, so that those in a list can line up.
  int labelWidthNeeded() const;
  void setLabelWidth(int width);

  std::function<void(double value, bool dragging)> on_change;
  std::function<void()> on_reset;

 private:
  bool eventFilter(QObject* watched, QEvent* event) override;
  void connectControls();
  void moveSlider(double value);

  QString name_;
  SliderRange range_;
  TextLine* label_;
  QSlider* slider_;
  NumberBox* box_;
  QToolButton* reset_;
};

}  // namespace spikehelm::ui::experiment
