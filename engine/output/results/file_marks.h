#pragma once

#include <algorithm>
#include <vector>

#include "engine/network/spike.h"

namespace spikehelm::results {

// Some places in a growing file of records, so that a time can be found without reading the whole file. They
// are thinned out as the file grows.
class FileMarks {
 public:
  struct Mark {
    Step begin = 0;  // of the record at this place
    uint64_t offset = 0, number = 0;
  };

  FileMarks() : marks_(1) {}
  explicit FileMarks(Mark first) : marks_{first} {}

  void offer(const Mark& mark) {
    if (mark.offset < marks_.back().offset + spacing_) return;
    marks_.push_back(mark);
    if (marks_.size() < kMostMarks) return;
    for (size_t i = 0; i < kMostMarks / 2; ++i) marks_[i] = marks_[2 * i];
    marks_.resize(kMostMarks / 2);
    spacing_ *= 2;
  }

  // The last mark before that step, or else the first of all.
  Mark before(Step step) const { return *std::prev(first_from(step)); }

  void forget_from(Step step) { marks_.erase(first_from(step), marks_.end()); }

 private:
  static constexpr size_t kMostMarks = 4096;

  std::vector<Mark>::const_iterator first_from(Step step) const {
    return std::ranges::lower_bound(marks_.begin() + 1, marks_.end(), step, {}, &Mark::begin);
  }

  std::vector<Mark> marks_;
  uint64_t spacing_ = 1 << 16;
};

}  // namespace spikehelm::results
