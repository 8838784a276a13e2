#include "engine/output/results/stored_trials.h"

#include <nlohmann/json.hpp>

#include "engine/base/files.h"
#include "engine/kernel/time_steps.h"
#include "engine/network/time_grid.h"
#include "engine/protocol/command.h"
#include "engine/protocol/recording.h"
#include "engine/protocol/script.h"
#include "engine/protocol/targets.h"

namespace spikehelm::results {
namespace {

using Json = nlohmann::json;

TrialSets trials_in_report(const std::filesystem::path& path) try {
  const Json report = Json::parse(read_file(path, kLargestReport));
  TrialSets sets;
  for (const Json& entry : report.value("commands", Json::array())) {
    note_trials(sets, {.command = entry.at("command"),
                       .time_ms = entry.at("time_ms"),
                       .applied = entry.at("status") == "applied",
                       .details = entry.dump()});
  }
  return sets;
} catch (const Json::exception&) {
  refuse("{}: the report is damaged: 'commands' is not a list of outcomes", path.string());
}

bool cancels(const RunInfo& run, const Command& cancel, const TrialSet& set) {
  if (!cancel.has("target")) return true;
  const auto targets_of = [&](const Command& command) {
    return find_targets(run, command.text("target"), SpikeSources::included);
  };
  const std::vector<uint32_t> ended = targets_of(cancel);
  return std::ranges::any_of(targets_of(parse_command(set.command)),
                             [&](uint32_t p) { return std::ranges::binary_search(ended, p); });
}

// A trial comes before the other commands of its step, so one at the very time of a `cancel` was given.
void cancel_trials(TrialSets& sets, const RunInfo& run, const Command& cancel, double time_ms) {
  for (auto& [number, set] : sets) {
    if (set.onsets_ms.back() > time_ms && cancels(run, cancel, set))
      set.onsets_ms.erase(std::ranges::upper_bound(set.onsets_ms, time_ms), set.onsets_ms.end());
  }
}

TrialSets trials_in_log(const std::filesystem::path& folder) {
  const RecordingReader recording(folder / kRecordingFile);
  const TimeGrid grid(recording.run().dt_ms);
  const auto on_grid = [&](double ms) { return grid.to_ms(to_steps(ms, grid.dt_ms())); };
  TrialSets sets;
  for (const TimedCommand& entry : read_script(folder / kCommandLogFile)) {
    const Command command = parse_command(entry.command);
    if (command.is("cancel")) cancel_trials(sets, recording.run(), command, on_grid(entry.time_ms));
    if (!command.is("trials")) continue;
    TrialSet set{command.text("command"), command.whole_number("count"), entry.time_ms,
                 command.number("every")};
    for (uint64_t trial = 0; trial < set.count; ++trial)
      set.onsets_ms.push_back(on_grid(set.begin_ms + static_cast<double>(trial) * set.every_ms));
    sets.emplace(sets.size() + 1, std::move(set));
  }
  return sets;
}

}  // namespace

TrialSets read_trials(const StoredRun& run) {
  TrialSets sets = run.report ? trials_in_report(run.folder / kReportFile) : trials_in_log(run.folder);
  std::erase_if(sets, [](const auto& each) { return each.second.onsets_ms.empty(); });
  return sets;
}

}  // namespace spikehelm::results
