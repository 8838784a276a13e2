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

  // From the lines of key=value that a self-check prints. Those from before a crash still count.
  std::vector<std::string> values(const std::string& key) const;
  std::string value(const std::string& key) const;  // the last; empty if there is none
};

// Kills the program and its process group when the time is up. Any thread may call it.
Captured capture(const std::vector<std::string>& command, double seconds);

// Captures `PROGRAM --self-check`, for one of Spikehelm's programs.
Captured run_self_check(std::string_view program, double seconds);

std::optional<std::filesystem::path> find_on_path(const std::string& program);

}  // namespace spikehelm::cli
