#include "app/python/guarded_session.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <unistd.h>

#include "engine/base/hash.h"

namespace spikehelm::python {
namespace {

using namespace std::chrono_literals;

constexpr double kPollSeconds = 0.05;  // taking the GIL can cost 5 ms if another thread runs Python
constexpr double kIdleSeconds = 0.25;  // a shorter gap between two calls is part of a loop
constexpr size_t kMostWarnings = 100;

}  // namespace

GuardedSession::GuardedSession(RunOptions options, std::shared_ptr<const Communicator> ranks,
                               const TomlValue* document, nb::object progress)
    : process_(getpid()), ranks_(std::move(ranks)), progress_(std::move(progress)) {
  interrupts_.wants_return = [this] { return wants_return(); };
  options.interrupts = &interrupts_;
  perform(fmt::format("Simulation() with the seed {}", options.seed), [&] {
    session_.emplace(options, *ranks_, RunSession::Caller::program, document);
    simulation().attach(*this);
    simulation().build();
    simulation().attach(recording_.emplace(simulation(), options.record_spikes));
    if (options.listen) serve_viewers_when_idle();
  });
}

GuardedSession::~GuardedSession() = default;

bool GuardedSession::is_of_this_process() const { return getpid() == process_; }

std::unique_lock<std::timed_mutex> GuardedSession::take_turn() {
  std::unique_lock turn(turn_, std::try_to_lock);
  while (!turn.owns_lock()) {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    const nb::gil_scoped_release unlocked;
    std::ignore = turn.try_lock_for(50ms);
  }
  return turn;
}

// Different calls would otherwise wait for each other for ever.
void GuardedSession::check_ranks_agree(std::string_view call) {
  if (ranks_->size() == 1) return;
  if (!mpi_is_running()) fail("MPI has been finalised, so this simulation cannot be used any more");
  const std::vector<uint64_t> all = ranks_->all_gather_one(hash_bytes(call));
  if (std::ranges::count(all, all[0]) == std::ssize(all)) return;
  refuse("all ranks must make the same calls, but only some have called {}", call);
}

void GuardedSession::perform(std::string_view call, const std::function<void()>& work) {
  if (!is_of_this_process())
    fail("this simulation belongs to the process that made it; make one in each worker");
  if (working_ == std::this_thread::get_id())
    fail("a simulation cannot be used from inside one of its own calls");
  const std::unique_lock turn = take_turn();
  if (!failure_.empty()) fail("this simulation has failed: {}", failure_);
  working_ = std::this_thread::get_id();
  asked_to_return_ = returned_early_ = false;
  std::exception_ptr thrown;
  bool was_signalled = false;
  {
    const nb::gil_scoped_release unlocked;
    try {
      check_ranks_agree(call);
      work();
    } catch (const Interrupted&) {
      returned_early_ = true;
      thrown = std::current_exception();
    } catch (const InputError&) {
      thrown = std::current_exception();
    } catch (const std::exception& error) {
      failure_ = error_text(error);
      thrown = std::current_exception();
    }
    if (returned_early_) was_signalled = ranks_->sum<uint32_t>(raised_ ? 1 : 0) > 0;
    if (session_ && failure_.empty()) time_ms_ = simulation().time_ms();
  }
  working_ = std::thread::id();
  since_work_.lap();
  if (raised_) std::rethrow_exception(std::exchange(raised_, nullptr));
  if (was_signalled) {
    PyErr_SetString(PyExc_KeyboardInterrupt, "another rank was interrupted");
    throw nb::python_error();
  }
  if (thrown) std::rethrow_exception(thrown);
}

bool GuardedSession::wants_return() {
  if (since_poll_.elapsed() < kPollSeconds || raised_) return asked_to_return_;
  if (simulation().is_built()) time_ms_ = simulation().time_ms();
  {
    const nb::gil_scoped_acquire locked;
    try {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      progress_(time_ms_.load(), state_, take_warnings());
    } catch (const nb::python_error&) {
      raised_ = std::current_exception();
      asked_to_return_ = true;
    }
  }
  since_poll_.lap();
  return asked_to_return_;
}

void GuardedSession::on_frame(const Frame& frame, const std::string& /*encoded*/) {
  state_ = frame.paused ? "paused" : "";
  for (const Outcome& outcome : frame.outcomes) {
    const bool is_scripted =
        std::ranges::count(simulation().config().script, outcome.origin, &TimedCommand::origin) > 0;
    if (!outcome.applied && (is_scripted || outcome.origin == kTrialsOrigin))
      on_warning(fmt::format("refused {} at {} ms: {}", in_quotes(outcome.command), outcome.time_ms,
                             outcome.reason));
  }
}

void GuardedSession::on_warning(const std::string& text) {
  const std::lock_guard lock(warnings_mutex_);
  if (warnings_.size() < kMostWarnings) warnings_.push_back(text);
}

std::vector<std::string> GuardedSession::take_warnings() {
  const std::lock_guard lock(warnings_mutex_);
  return std::exchange(warnings_, {});
}

void GuardedSession::serve_viewers_when_idle() {
  if (ranks_->size() == 1 && !server_.joinable())
    server_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
}

void GuardedSession::serve(const std::stop_token& stop) {
  for (; !stop.stop_requested(); std::this_thread::sleep_for(20ms)) {
    const std::unique_lock turn(turn_, std::try_to_lock);
    if (!turn.owns_lock() || since_work_.elapsed() < kIdleSeconds) continue;
    if (!failure_.empty() || session_->listening_in().empty()) return;
    try {
      simulation().controller().serve_while_idle();
      time_ms_ = simulation().time_ms();
    } catch (const std::exception& error) {
      failure_ = error_text(error);
    }
  }
}

}  // namespace spikehelm::python
