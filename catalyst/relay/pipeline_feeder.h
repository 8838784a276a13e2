// The thread that starts one pipeline's process and sends it the frames.
#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "catalyst/wire/channel.h"
#include "engine/base/child_process.h"

namespace spikehelm {

class PipelineFeeder {
 public:
  using Message = std::shared_ptr<const std::string>;

  struct Policy {
    size_t waiting_frames;                  // beyond these, the oldest are skipped
    std::chrono::milliseconds time_to_end;  // then it is killed
    bool restarts;  // for a pipeline that keeps no results, so that nothing is lost when it dies
  };

  // `name` begins the messages about it. The `arguments` are those of pipeline_process.h.
  PipelineFeeder(std::string name, std::vector<std::string> arguments, const Policy& policy);
  ~PipelineFeeder();  // waits until it has ended or its time is up

  void set_run(std::string message);
  void add_frame(Message message);
  void begin_ending();

 private:
  void supervise();
  Descriptor spawn();
  bool feed(const Descriptor& socket);
  Message next_message(bool first);
  void report(const ProcessExit& exit, bool fed_to_the_end) const;

  const std::string name_;
  const std::vector<std::string> arguments_;
  const Policy policy_;

  std::mutex mutex_;
  std::condition_variable changed_;
  Message run_, last_frame_;
  std::deque<Message> frames_;
  uint64_t offered_ = 0, taken_ = 0;
  std::optional<LinkClock::time_point> ending_since_, catching_up_since_;
  std::optional<ChildProcess> process_;
  bool killed_ = false, done_ = false;
  std::thread thread_;
};

}  // namespace spikehelm
