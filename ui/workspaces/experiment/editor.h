// The matrix and the sliders with which the network is changed. They show what the engine's frames say is in
// force, except for a value that the user is changing or the engine has yet to answer.
#pragma once

#include "ui/widgets/panel.h"
#include "ui/workspaces/experiment/edit_sender.h"
#include "ui/workspaces/experiment/matrix_view.h"
#include "ui/workspaces/experiment/value_slider.h"

class QCheckBox;
class QComboBox;
class QLabel;
class QPushButton;

namespace spikehelm::ui::experiment {

class Editor : public QObject {
 public:
  Editor(Session& session, const QWidget& page);

  Panel* matrixPanel() const { return matrix_panel_; }
  Panel* controlsPanel() const { return controls_panel_; }

  void showRun();
  void refresh(const activity::Scope& scope);

 private:
  void makeMatrixPanel();
  void makeControlsPanel();
  QWidget* makeControls();
  void makeParameterSliders();

  const RunInfo& run() const { return session_.history()->run(); }
  const Group& source() const { return groups_.list[selection_.source]; }
  const Group& target() const { return groups_.list[selection_.target]; }
  QString keyOf(const QString& control) const;  // for the sender
  void select(Selection selection);
  void selectLastScaled(const std::vector<EditInForce>& edits);
  void scale(double factor, bool dragging);

  void showMatrix();
  void showValues();

  Session& session_;
  EditSender sender_;
  Groups groups_;
  Selection selection_;
  std::optional<EditedModel> model_;
  std::optional<uint32_t> area_;
  bool could_steer_ = false;

  Panel *matrix_panel_ = new Panel, *controls_panel_ = new Panel;
  MatrixView* matrix_ = new MatrixView(groups_);
  QComboBox *columns_ = nullptr, *source_ = nullptr, *target_ = nullptr;
  ValueSlider *strength_ = nullptr, *drive_ = nullptr;
  TextLine* neurons_title_ = nullptr;
  QCheckBox* silence_ = nullptr;
  QBoxLayout* parameter_rows_ = nullptr;
  std::vector<std::pair<ParameterInfo, ValueSlider*>> parameters_;
  QPushButton* reset_all_ = nullptr;
  QLabel* refusal_ = nullptr;
};

}  // namespace spikehelm::ui::experiment
