#include "ui/store/memory_wording.h"

#include "engine/protocol/settings.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {

static_assert(std::ranges::equal(kLevelWords, Names<MemoryLevel>::all, {},
                                 [](const LevelWords& words) { return std::string_view(words.name); }));

QString formatBytes(uint64_t bytes) { return text(format_bytes(bytes)); }

QString describeBackend(const RunInfo& run) {
  if (run.backend == "cpu") return "CPU";
  if (run.backend == "cuda") return run.device.empty() ? "GPU" : "GPU: " + text(run.device).left(48);
  if (run.backend == "cuda-emulated") return "CUDA emulated on the CPU (a test aid)";
  if (run.backend == "mixed") return "back ends differ by rank";
  return run.backend.empty() ? "unknown back end" : "back end " + text(run.backend).left(48);
}

QString deviceNoun(const RunInfo& run) {
  if (run.backend == "cuda") return "GPU";
  if (run.backend == "mixed") return "device";
  return run.backend == "cuda-emulated" ? "emulated" : "";
}

QString formatHostAndDevice(const RunInfo& run, uint64_t host_bytes, uint64_t device_bytes) {
  const QString device = deviceNoun(run);
  if (device.isEmpty()) return formatBytes(host_bytes + device_bytes);
  return QString("%1 %2, %3 host").arg(formatBytes(device_bytes), device, formatBytes(host_bytes));
}

const LevelNeed* findNeed(const Frame& frame, const std::string& level) {
  const auto found = std::ranges::find(frame.levels, level, &LevelNeed::level);
  return found == frame.levels.end() ? nullptr : &*found;
}

}  // namespace spikehelm::ui
