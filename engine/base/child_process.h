// Starts other programs. No shell is involved, and a name without a slash is looked up on the PATH.
#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <chrono>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace spikehelm {

struct ProcessExit {
  int status = 0;  // 128 + N after signal N, as in a shell
  int signal = 0;  // 0 if the process exited by itself

  std::string describe() const;  // "exited with status 3" or "was ended by signal 9 (killed)"
};

// Outside our process group, a child gets neither Ctrl-C nor the signals that are sent to our whole group.
// A session of its own also takes it off the terminal.
enum class ProcessGroup { ours, own, own_session };

struct ChildOptions {
  static constexpr int kNull = -1;  // /dev/null

  int input = kNull, output = STDOUT_FILENO, errors = STDERR_FILENO;
  std::vector<int> passed;  // if there are any, they become descriptors 3, 4, ..., and all others are closed
  ProcessGroup group = ProcessGroup::ours;
  int parent_death_signal = 0;        // sent to it when the thread that started it ends, however that happens
  bool inherits_signal_mask = false;  // and the ignored signals; otherwise it can be signalled at once
  std::optional<std::vector<std::string>> environment;  // NAME=VALUE, in place of ours
  std::chrono::milliseconds time_to_terminate{0};       // see ~ChildProcess()
};

// The process is collected only by the destructor. Until then its id cannot pass to another process, so any
// thread may use the const methods.
class ChildProcess {
 public:
  static constexpr int kFirstPassed = 3;

  // Throws std::system_error if the program cannot be started.
  ChildProcess(const std::vector<std::string>& command, const ChildOptions& options);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();  // if it still runs: SIGTERM if it has a time to terminate, and after that time kill()

  pid_t id() const { return id_; }
  void send_signal(int number) const;
  void kill() const;                      // with its process group, if it has its own
  void detach() { is_detached_ = true; }  // the destructor then lets it run on

  std::optional<ProcessExit> ended() const;  // never waits
  std::optional<ProcessExit> wait_for(std::chrono::milliseconds timeout,
                                      const std::stop_token& stop = {}) const;
  ProcessExit wait() const;
  bool is_stopped() const;  // as by SIGSTOP

 private:
  pid_t id_;
  bool leads_group_, is_detached_ = false;
  std::chrono::milliseconds time_to_terminate_;
};

// Turns this process into another program. Throws std::system_error if that fails.
[[noreturn]] void replace_process(const std::vector<std::string>& command);

}  // namespace spikehelm
