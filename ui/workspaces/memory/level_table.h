#pragma once

#include <QWidget>
#include <vector>

class QGridLayout;
class QPushButton;

namespace spikehelm::ui {

class Meter;
class Session;
class TextLine;
struct LevelTrial;
struct LevelWords;

// A row for each memory level: its predicted need, what was measured there, and a button to switch to it.
class LevelTable : public QWidget {
 public:
  explicit LevelTable(Session& session);

  void refresh();  // needs a frame

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  struct Row {
    const LevelWords* words;
    TextLine *name, *remark, *predicted, *measured, *resident, *speed, *work;
    Meter *predicted_bar, *measured_bar;
    QPushButton* button;
  };

  void addHeadings();
  void addRow(const LevelWords& words);
  void showPrediction(const Row& row, double largest);
  void showTrial(const Row& row, const LevelTrial* trial, double largest);

  Session& session_;
  QGridLayout* grid_;
  std::vector<Row> rows_;
  int row_in_use_ = -1;
};

}  // namespace spikehelm::ui
