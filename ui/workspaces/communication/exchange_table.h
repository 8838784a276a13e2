#pragma once

#include <QWidget>
#include <vector>

class QGridLayout;
class QPushButton;

namespace spikehelm::ui {

class PartsBar;
class Session;
class TextLine;
struct ExchangeCost;
struct ExchangeWords;

// A row for each exchange: what it cost when it was last in use, and a button to switch to it.
class ExchangeTable : public QWidget {
 public:
  explicit ExchangeTable(Session& session);

  void refresh(bool per_window);  // needs a frame

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  struct Row {
    const ExchangeWords* words;
    TextLine *name, *kind, *messages, *bytes, *useful, *transfer, *waiting, *factor;
    PartsBar* parts;
    QPushButton* button;
  };

  void addHeadings();
  void addRow(const ExchangeWords& words);
  void showCost(const Row& row, const ExchangeCost& cost, bool per_window, double most_bytes_per_ms);

  Session& session_;
  QGridLayout* grid_;
  std::vector<Row> rows_;
  int row_in_use_ = -1;
};

}  // namespace spikehelm::ui
