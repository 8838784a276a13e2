#pragma once

#include "ui/widgets/setting_table.h"

namespace spikehelm::ui {

class Meter;
class TextLine;
struct LevelWords;

// Each memory level's predicted need, and what was measured there.
class LevelTable : public SettingTable {
 public:
  explicit LevelTable(Session& session);

  void refresh();  // needs a frame

 private:
  struct Row {
    const LevelWords* words;
    TextLine *name, *remark, *predicted, *measured, *resident, *speed, *work;
    Meter *predicted_bar, *measured_bar;
  };

  void addLevel(const LevelWords& words);
  bool wouldNotFit(const char* level) const;
  // Memory may have come free since the prediction, so the engine has the last word.
  const char* switchLabel(const char* level) const override {
    return wouldNotFit(level) ? "Try anyway" : "Switch";
  }
  void showPrediction(const Row& row, double largest);
  void showTrial(const Row& row, const Trial* trial, double largest);

  std::vector<Row> rows_;
};

}  // namespace spikehelm::ui
