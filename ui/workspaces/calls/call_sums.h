// A watched program's calls and phases over some frames, as the rows of tables.
#pragma once

#include <QVariantList>
#include <map>

#include "engine/protocol/frame.h"

namespace spikehelm::ui {

class CallSums {
 public:
  void add(const RunInfo& run, const Frame& frame, double share);

  // Function, place, shares of all ranks' time in it and waiting, calls, mean µs and bytes. The longest is
  // first.
  std::vector<QVariantList> siteRows() const;

  // Name, shares of time and of MPI in it, load balance and busiest rank.
  std::vector<QVariantList> phaseRows() const;

  double droppedShare() const { return calls_ > 0 ? std::min(dropped_ / calls_, 1.0) : 0; }

 private:
  struct Site {
    double count = 0, bytes = 0, seconds = 0, wait_s = 0;
  };
  struct Phase {
    double wall_s = 0;
    std::vector<double> useful_s;  // by rank
  };

  std::map<std::pair<std::string, std::string>, Site> sites_;
  std::map<std::string, Phase> phases_;
  double all_s_ = 0, calls_ = 0, dropped_ = 0;
};

}  // namespace spikehelm::ui
