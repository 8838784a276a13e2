// The phases that MPI_Pcontrol names. They nest, and time counts for the innermost.
#pragma once

#include "app/tap/counters.h"

namespace spikehelm::tap {

class Phases {
 public:
  // Each takes the wall time, and the time outside MPI until then.
  void enter(std::string_view name, Nanoseconds wall, Nanoseconds useful);
  void leave(Nanoseconds wall, Nanoseconds useful);
  void report(Report& report, Nanoseconds wall, Nanoseconds useful);

  bool is_numbered() const { return depth_ > 0 && is_numbered_; }
  void set_numbered(bool is_numbered) { is_numbered_ = is_numbered; }

 private:
  struct Phase {
    Text<48> name;
    Timer wall, useful;
    Nanoseconds reported_wall = 0, reported_useful = 0;
  };

  Phase& find(std::string_view name);
  Phase* innermost() { return depth_ > 0 ? stack_[std::min(depth_, stack_.size()) - 1] : nullptr; }
  void change(Phase* from, Nanoseconds wall, Nanoseconds useful);

  GrowingList<Phase, kMostPhases> phases_;
  std::array<Phase*, 16> stack_{};
  size_t depth_ = 0;
  bool is_numbered_ = false;
};

// The text that a pointer of unknown validity leads to, if that is short and printable; otherwise empty.
std::string read_name(const char* pointer);

}  // namespace spikehelm::tap
