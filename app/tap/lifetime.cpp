#include "app/tap/lifetime.h"

#include <cstdio>
#include <mutex>

#include "app/tap/reporter.h"

namespace spikehelm::tap {
namespace {

// Neither it nor the rank is ever freed, since other threads may run on while the program exits.
Reporter* reporter = nullptr;
CallClock::Reading before_init;

bool is_open_mpi() {
  std::array<char, 16'384> version{};  // other libraries allow more than MPI_MAX_LIBRARY_VERSION_STRING
  int length = 0;
  const auto ask = TAP_RARE_MPI(Get_library_version);
  return ask != nullptr && ask(version.data(), &length) == MPI_SUCCESS &&
         std::string_view(version.data()).starts_with("Open MPI");
}

void count_call(Rank& rank, Function function, Caller caller) {
  if (Site* site = rank.sites.find(function, caller)) site->count += 1;
}

// For a program that exits without MPI_Finalize.
[[gnu::destructor]] void report_at_exit() {
  if (watched_rank == nullptr) return;
  reporter->begin_last_report();
  reporter->await_last_report();
}

}  // namespace

void prepare_watching() { before_init = CallClock::read_both(); }

void begin_watching(Function function, Caller caller) {
  const char* const contact = std::getenv(kVariable);
  if (contact == nullptr || reporter != nullptr || !is_open_mpi()) return;
  int own = 0, ranks = 0;
  TAP_MPI(Comm_rank)(world_handle(), &own);
  TAP_MPI(Comm_size)(world_handle(), &ranks);
  auto* rank = new Rank(own, ranks, before_init);
  count_call(*rank, function, caller);
  rank->begin = rank->clock.now();
  reporter = new Reporter(*rank, contact);
  watched_rank = rank;
}

void end_watching(Function function, Caller caller) {
  Rank* const rank = watched_rank.exchange(nullptr);
  if (rank == nullptr) return;
  const Nanoseconds end = rank->clock.now();
  const std::scoped_lock lock(rank->lock);
  count_call(*rank, function, caller);
  if (function == Function::Finalize) rank->end = end;
  reporter->begin_last_report();
}

void await_last_report() {
  if (reporter != nullptr) reporter->await_last_report();
}

// With a name, 1 enters a phase and -1 leaves it. A level alone names the phase that lasts until the next
// level.
void change_phase(Rank& rank, int level, const char* name, Caller caller) {
  const std::string given = level == 1 && !is_binding(caller.address) ? read_name(name) : "";
  const std::scoped_lock lock(rank.lock);
  count_call(rank, Function::Pcontrol, caller);
  const Nanoseconds wall = rank.clock.now(), useful = rank.useful_until(wall);
  if (level <= 0 || rank.phases.is_numbered()) rank.phases.leave(wall, useful);
  if (level > 0) rank.phases.enter(given.empty() ? "level " + std::to_string(level) : given, wall, useful);
  rank.phases.set_numbered(level > 0 && given.empty());
}

}  // namespace spikehelm::tap
