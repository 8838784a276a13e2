#include "app/tap/phases.h"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace spikehelm::tap {

Phases::Phase& Phases::find(std::string_view name) {
  name = name.substr(0, sizeof(Phase::name));
  for (size_t i = 0; i < phases_.size(); ++i) {
    if (phases_[i].name.view() == name) return phases_[i];
  }
  if (phases_.is_full()) return phases_[kMostPhases - 1];
  phases_.next().name = Text<48>(phases_.size() + 1 < kMostPhases ? name : "all further phases");
  return phases_.publish();
}

void Phases::change(Phase* from, Nanoseconds wall, Nanoseconds useful) {
  if (from != nullptr) {
    from->wall.stop(wall);
    from->useful.stop(useful);
  }
  if (Phase* to = innermost()) {
    to->wall.start(wall);
    to->useful.start(useful);
  }
}

void Phases::enter(std::string_view name, Nanoseconds wall, Nanoseconds useful) {
  Phase* const from = innermost();
  if (depth_++ < stack_.size()) stack_[depth_ - 1] = &find(name);
  change(from, wall, useful);
}

void Phases::leave(Nanoseconds wall, Nanoseconds useful) {
  Phase* const from = innermost();
  depth_ -= std::min<size_t>(depth_, 1);
  change(from, wall, useful);
}

void Phases::report(Report& report, Nanoseconds wall, Nanoseconds useful) {
  const auto take = [](Nanoseconds total, Nanoseconds& reported) {
    const Nanoseconds before = std::exchange(reported, std::max(total, reported));
    return reported - before;
  };
  for (size_t i = 0; i < phases_.size(); ++i) {
    Phase& phase = phases_[i];
    const PhaseTotals totals{phase.name, take(phase.wall.read(wall), phase.reported_wall),
                             take(phase.useful.read(useful), phase.reported_useful)};
    if (totals.wall > 0 || totals.useful > 0) report.phases.push_back(totals);
  }
}

// The standard's MPI_Pcontrol has no name, and the register then holds anything. The kernel checks the
// address.
std::string read_name(const char* pointer) {
  constexpr size_t kPage = 4096;
  std::array<char, 128> text{};
  const size_t in_page = std::min(kPage - reinterpret_cast<uintptr_t>(pointer) % kPage, text.size());
  char* const first = const_cast<char*>(pointer);
  const iovec into{text.data(), text.size()};
  const std::array<iovec, 2> from = {{{first, in_page}, {first + in_page, text.size() - in_page}}};
  const ssize_t length = process_vm_readv(getpid(), &into, 1, from.data(), from.size(), 0);
  const std::string_view name(text.data(), strnlen(text.data(), text.size()));
  const bool is_printable = std::ranges::none_of(name, [](unsigned char c) { return c < ' ' || c == 0x7f; });
  return is_printable && std::ssize(name) < length ? std::string(name) : "";
}

}  // namespace spikehelm::tap
