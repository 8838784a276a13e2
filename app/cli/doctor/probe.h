#pragma once

#include "app/cli/capture.h"
#include "engine/base/files.h"

namespace spikehelm::cli {

// What one of our programs says to --probe: lines of key=value. Those from before a crash still count.
class Probe : public Captured {
 public:
  Probe(std::string_view program, double seconds)
      : Captured(capture({sibling_program(program), "--probe"}, seconds)) {}

  std::vector<std::string> values(const std::string& key) const {
    std::vector<std::string> found;
    for (const std::string& line : split(out, '\n')) {
      if (line.starts_with(key + '=')) found.push_back(line.substr(key.size() + 1));
    }
    return found;
  }

  // Empty if it was not said.
  std::string value(const std::string& key) const {
    const std::vector<std::string> found = values(key);
    return found.empty() ? "" : found.back();
  }
};

}  // namespace spikehelm::cli
