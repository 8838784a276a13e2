#pragma once

#include <QDialog>

#include "ui/shell/start/estimator.h"

class QCheckBox;
class QComboBox;
class QDoubleSpinBox;
class QFormLayout;
class QLabel;
class QLineEdit;
class QSpinBox;

namespace spikehelm::ui {

class NoteList;

class NewRunDialog : public QDialog {
 public:
  // `program` is the path of `spikehelm`. `model_file`, if any, is chosen from the start.
  NewRunDialog(const QString& program, const QString& model_file, QWidget* parent);

  RunRequest request() const;
  void accept() override;  // only if nothing is known to be wrong

 private:
  void addModelFields();
  void addEngineFields();
  void modelChanged();
  void estimateAgain();
  void showState();
  QString problem() const;

  QFormLayout* form_;
  QComboBox *model_, *backend_, *level_;
  QLineEdit *file_, *data_, *seed_, *folder_;
  QWidget *file_row_ = nullptr, *data_row_ = nullptr;
  QDoubleSpinBox* scale_;
  QSpinBox* ranks_;
  QCheckBox* spikes_;
  QLabel *estimate_words_, *problem_words_;
  NoteList* notes_;
  QPushButton* start_ = nullptr;
  Estimate estimate_;
  Estimator estimator_;
};

}  // namespace spikehelm::ui
