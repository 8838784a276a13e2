// Runs another program for a short time, and keeps what it prints.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace spikehelm::cli {

struct Captured {
  std::string out, err;
  std::string failure;  // empty if it exited with 0; otherwise, as in "gave no answer in 30 s"

  // The failure, with the first line of standard error that says anything.
  std::string explanation() const;
};

// Kills the program and its process group when the time is up. Any thread may call it.
Captured capture(const std::vector<std::string>& command, double seconds);

std::optional<std::filesystem::path> find_on_path(const std::string& program);

// The pieces between separators, empty ones included. A separator at the very end starts no piece.
std::vector<std::string> split(const std::string& text, char separator);

}  // namespace spikehelm::cli
