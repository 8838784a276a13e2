#include "engine/output/checkpoint/checkpoint_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "engine/base/run_files.h"

namespace spikehelm {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = "step-", kSuffix = ".ckpt";

fs::path checkpoint_name(Step step) {
  return fs::path(kCheckpointFolder) / fmt::format("{}{:012}{}", kPrefix, step, kSuffix);
}

fs::path partial_checkpoint_name() { return fs::path(kCheckpointFolder) / "writing.partial"; }

std::optional<Step> step_in_name(const fs::path& checkpoint) {
  const std::string name = checkpoint.filename().string();
  if (!name.starts_with(kPrefix)) return std::nullopt;
  Step step = 0;
  const auto [end, error] = std::from_chars(name.data() + kPrefix.size(), name.data() + name.size(), step);
  return error == std::errc() && end == kSuffix ? std::optional(step) : std::nullopt;
}

std::vector<fs::path> list_checkpoints(const fs::path& run_folder) {
  std::vector<fs::path> files;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(run_folder / kCheckpointFolder, ignored)) {
    if (step_in_name(entry.path())) files.push_back(entry.path());
  }
  std::ranges::sort(files, std::greater(), step_in_name);
  return files;
}

void remove_checkpoints(const fs::path& run_folder, Step from) {
  for (const fs::path& file : list_checkpoints(run_folder)) {
    if (step_in_name(file) >= from) fs::remove(file);
  }
  std::error_code ignored;
  fs::remove(run_folder / partial_checkpoint_name(), ignored);
}

}  // namespace spikehelm
