#pragma once

#include <QWidget>

#include "ui/store/session.h"

class QGridLayout;
class QPushButton;

namespace spikehelm::ui {

// A table with a row for each value of one of the engine's settings, and a button in each row to switch to
// it.
class SettingTable : public QWidget {
 protected:
  struct Heading {
    const char *title, *source, *help;
    int stretch;
    Qt::Alignment alignment = Qt::AlignLeft;
  };

  // `verb` is the command that takes a value of the setting.
  SettingTable(Session& session, std::string Frame::*setting, const char* verb,
               const std::vector<Heading>& headings);

  int addRow(const char* value, QPushButton* button);  // returns its row in the grid, for the other cells
  bool isInUse(const char* value) const { return session_.frameInControl()->*setting_ == value; }
  void refreshButtons();  // needs a frame
  virtual const char* switchLabel(const char* /*value*/) const { return "Switch"; }
  static QLayout* stacked(QWidget* upper, QWidget* lower);

  Session& session() const { return session_; }
  QGridLayout& grid() const { return *grid_; }
  void paintEvent(QPaintEvent* event) override;

 private:
  Session& session_;
  std::string Frame::*setting_;
  const char* verb_;
  QGridLayout* grid_;
  int columns_ = 0, row_in_use_ = 0;
  std::vector<std::pair<const char*, QPushButton*>> rows_;
};

}  // namespace spikehelm::ui
