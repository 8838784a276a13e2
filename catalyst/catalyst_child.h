// One child process of the relay that hosts Catalyst, and the thread that feeds it.
#pragma once

#include <sys/types.h>

#include <condition_variable>
#include <csignal>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "catalyst/channel.h"

namespace spikehelm {

class CatalystChild {
 public:
  using Message = std::shared_ptr<const std::string>;

  struct Terms {
    size_t waiting_frames;                  // beyond these, the oldest are skipped
    std::chrono::milliseconds time_to_end;  // then it is killed
    bool restarts;                          // if so, it keeps no results, and its end needs no remark
  };

  // `name` begins the messages about it. The `arguments` are those of catalyst_process.h.
  CatalystChild(std::string name, std::vector<std::string> arguments, const Terms& terms);
  ~CatalystChild();  // waits until it has ended or its time is up

  void set_run(std::string message);
  void add_frame(Message message);
  void begin_ending();

 private:
  void supervise();
  Descriptor spawn();
  bool feed(const Descriptor& socket);
  Message next_message(bool first);
  void report(const siginfo_t& end, bool fed_to_the_end) const;

  const std::string name_;
  const std::vector<std::string> arguments_;
  const Terms terms_;

  std::mutex mutex_;
  std::condition_variable changed_;
  Message run_, last_frame_;
  std::deque<Message> frames_;
  uint64_t offered_ = 0, taken_ = 0;
  std::optional<LinkClock::time_point> ending_since_, catching_up_since_;
  pid_t process_ = -1;
  bool killed_ = false, done_ = false;
  std::thread thread_;
};

}  // namespace spikehelm
