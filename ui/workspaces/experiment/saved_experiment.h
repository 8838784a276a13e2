// The commands file and the command line that repeat a run's present line.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace spikehelm::ui {
class Session;
}

namespace spikehelm::ui::experiment {

class SavedExperiment {
 public:
  // Takes the line up to its newest frame. Throws InputError if a part of it cannot be known.
  explicit SavedExperiment(const Session& session);

  // Writes the commands, and beside them a shell script with the suffix .sh. Throws if it cannot.
  void save(const std::filesystem::path& commands_file) const;

  static std::filesystem::path scriptOf(const std::filesystem::path& commands_file);
  std::string commandLine(const std::filesystem::path& commands_file) const;
  const std::string& expectation() const { return expectation_; }  // a sentence with the time and the digest

 private:
  std::string run_;  // the command line without its file
  std::string commands_, expectation_;
};

}  // namespace spikehelm::ui::experiment
