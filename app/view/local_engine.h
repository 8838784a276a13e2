#pragma once

#include <QTemporaryDir>
#include <filesystem>

#include "app/view/child.h"

namespace spikehelm::view {

// An engine that lives as long as this object, in a temporary folder.
class LocalEngine {
 public:
  // `command` is a `spikehelm run` with --listen and without --out.
  explicit LocalEngine(std::vector<std::string> command);

  std::filesystem::path runFolder() const;
  bool isListening() const;
  Child& process() { return *engine_; }
  std::string failure();  // empty unless it has ended badly; then with its last words

 private:
  std::filesystem::path logPath() const;

  QTemporaryDir folder_;
  Pipe lifeline_;
  std::unique_ptr<Child> sweeper_, engine_;
};

}  // namespace spikehelm::view
