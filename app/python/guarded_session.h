#pragma once

#include <nanobind/nanobind.h>

#include <mutex>
#include <thread>

#include "app/python/recording.h"
#include "engine/comm/shared_failure.h"
#include "engine/output/session/run_session.h"

namespace spikehelm::python {

// A RunSession inside an interpreter. One thread works on it at a time, and without the GIL. Signals and
// progress reach Python while it does, and viewers are answered while Python does something else.
class GuardedSession final : private Observer {
 public:
  // `progress` is called a few times a second with the model time and what the simulation is busy with.
  GuardedSession(RunOptions options, std::shared_ptr<const Communicator> ranks, const TomlValue* document,
                 nb::object progress);
  GuardedSession(const GuardedSession&) = delete;
  GuardedSession& operator=(const GuardedSession&) = delete;
  ~GuardedSession() override;

  // Call it with the GIL. All ranks must give the same `call`, which names the work in a message. An
  // exception of a signal handler or of `progress` is raised once the work has returned.
  void perform(std::string_view call, const std::function<void()>& work);

  // For that work.
  RunSession& session() { return *session_; }
  Simulation& simulation() { return session_->simulation(); }
  Recording& recording() { return *recording_; }
  void serve_viewers_when_idle();
  void note_early_return() { returned_early_ = true; }

  // Any thread may call these at any time.
  void interrupt() { asked_to_return_ = true; }
  double time_ms() const { return time_ms_; }
  std::vector<std::string> take_warnings();
  bool is_of_this_process() const;

 private:
  std::unique_lock<std::timed_mutex> take_turn();
  void check_ranks_agree(std::string_view call);
  bool wants_return();
  void serve(const std::stop_token& stop);

  bool reads_frames() const override { return false; }
  void on_construction(const ConstructionProgress& progress) override { state_ = progress.describe(); }
  void on_frame(const Frame& frame, const std::string& encoded) override;
  void on_warning(const std::string& text) override;

  pid_t process_;
  std::shared_ptr<const Communicator> ranks_;
  nb::object progress_;
  Interrupts interrupts_;
  std::optional<RunSession> session_;
  std::optional<Recording> recording_;

  std::timed_mutex turn_;
  std::atomic<std::thread::id> working_;
  std::atomic<bool> asked_to_return_ = false;
  std::atomic<double> time_ms_ = 0;
  bool returned_early_ = false;
  std::exception_ptr raised_;  // in Python, during the work
  std::string state_, failure_;
  std::mutex warnings_mutex_;
  std::vector<std::string> warnings_;
  Stopwatch since_poll_, since_work_;
  std::jthread server_;  // last, so that it ends before what it uses
};

}  // namespace spikehelm::python
