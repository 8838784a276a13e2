#pragma once

#include <QTemporaryDir>
#include <deque>
#include <filesystem>

#include "engine/base/child_process.h"
#include "engine/base/descriptor.h"

namespace spikehelm::view {

// The engine of the demo and the lessons. Each rank has whole areas, so that a stimulus unbalances them, and
// `speed` slows the run, so that the eye can follow it.
std::vector<std::string> cortexCommand(int ranks, double speed);

// An engine that lives no longer than this object. Make it on the main thread, whose end stops the engine.
class LocalEngine {
 public:
  // `command` is a `spikehelm run` with --listen and without --out. `kept` is its run folder, which must be
  // new or empty; without one, the run is temporary.
  explicit LocalEngine(std::vector<std::string> command, const std::filesystem::path& kept = {});
  ~LocalEngine();

  const std::filesystem::path& runFolder() const { return run_folder_; }
  bool isListening() const;
  const ChildProcess& process() const { return *engine_; }
  std::string failure();  // empty unless it has ended badly; then with its error message

  // These return at once, and hasEnded() carries them on. Only the first call counts.
  // A kept run ends in order, however long its files take. A temporary one is killed after `patience`.
  void finish(bool told_to_stop, std::chrono::milliseconds patience = std::chrono::seconds(30));
  void cancel();  // promptly, and without the files of a run that never began
  bool hasEnded();

 private:
  struct TimedSignal {
    std::chrono::milliseconds after;  // the ending began
    int signal;                       // 0 only tells the user why the program has not ended
  };

  void beginEnding(std::deque<TimedSignal> schedule);
  void removeUnusedFiles() const;

  QTemporaryDir folder_;
  std::filesystem::path run_folder_;
  bool is_kept_, folder_is_new_ = true, ending_ = false, cancelled_ = false;
  std::chrono::steady_clock::time_point ending_since_;
  std::deque<TimedSignal> schedule_;
  Descriptor log_;
  Pipe in_use_;  // its reader sees the end once the window and the engine are both gone
  std::optional<ChildProcess> cleaner_, engine_;
};

}  // namespace spikehelm::view
