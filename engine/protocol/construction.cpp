#include "engine/protocol/construction.h"

#include <algorithm>
#include <sstream>

#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/base/text.h"

namespace spikehelm {
namespace {

constexpr std::string_view kHeader = "spikehelm construction 1\n";
constexpr uint64_t kMaxFileBytes = 256;

}  // namespace

std::optional<double> ConstructionProgress::share() const {
  if (drawn == 0 || synapses == 0) return std::nullopt;
  return std::min(1.0, static_cast<double>(drawn) / static_cast<double>(synapses));
}

std::string ConstructionProgress::describe() const {
  const std::optional<double> done = share();
  return fmt::format("Drawing {} synapses{}", format_count(synapses),
                     done ? fmt::format(": {}%", static_cast<int>(100 * *done)) : "");
}

void write_construction(const std::filesystem::path& folder, const ConstructionProgress& progress) try {
  write_transient_file(folder / kConstructionFile,
                       fmt::format("{}{} {}\n", kHeader, progress.drawn, progress.synapses));
} catch (const std::runtime_error&) {
  // If the folder is really unwritable, the recording will say so.
}

void remove_construction(const std::filesystem::path& folder) {
  std::error_code ignored;
  std::filesystem::remove(folder / kConstructionFile, ignored);
}

std::optional<ConstructionProgress> read_construction(const std::filesystem::path& folder) try {
  const std::string text = read_file(folder / kConstructionFile, kMaxFileBytes);
  if (!text.starts_with(kHeader)) return std::nullopt;
  ConstructionProgress progress;
  std::istringstream numbers(text.substr(kHeader.size()));
  if (numbers >> progress.drawn >> progress.synapses) return progress;
  return std::nullopt;
} catch (const std::runtime_error&) {
  return std::nullopt;
}

}  // namespace spikehelm
