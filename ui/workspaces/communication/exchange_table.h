#pragma once

#include "ui/widgets/setting_table.h"

namespace spikehelm::ui {

class PartsBar;
class TextLine;
struct ExchangeWords;

// What each exchange cost when it was last in use.
class ExchangeTable : public SettingTable {
 public:
  explicit ExchangeTable(Session& session);

  void refresh(double unit_ms);  // gives the costs for so much model time; needs a frame

 private:
  struct Row {
    const ExchangeWords* words;
    TextLine *name, *kind, *messages, *bytes, *useful, *transfer, *waiting, *factor;
    PartsBar* parts;
  };

  void addExchange(const ExchangeWords& words);
  void showCost(const Row& row, const Trial& trial, double unit_s, double most_bytes);

  std::vector<Row> rows_;
};

}  // namespace spikehelm::ui
