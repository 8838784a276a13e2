#include "engine/base/run_files.h"

#include <algorithm>

#include "engine/base/error.h"

namespace spikehelm {
namespace {

namespace fs = std::filesystem;

bool holds_a_run(const fs::path& folder) {
  std::error_code ignored;
  // A report alone does not count, as users give that name to other files too.
  return std::ranges::any_of(kRunFiles, [&](std::string_view name) {
    return name != kReportFile && fs::exists(folder / name, ignored);
  });
}

}  // namespace

void refuse_run_file(const fs::path& path) {
  std::error_code ignored;
  fs::path place = fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  bool taken = place.extension() == ".ckpt" && fs::exists(place, ignored);
  for (; !taken && place.has_relative_path(); place = place.parent_path()) {
    const std::string name = place.filename().string();
    taken = (name == kCheckpointFolder || std::ranges::count(kRunFiles, name) > 0) &&
            holds_a_run(place.parent_path());
  }
  if (taken) refuse("{}: this is one of the run's own files; choose another name", path.string());
}

}  // namespace spikehelm
