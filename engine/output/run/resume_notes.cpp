#include "engine/output/run/resume_notes.h"

#include "engine/base/text.h"

namespace spikehelm {
namespace {

constexpr size_t kMostListed = 20;

std::string listed(std::vector<std::string> items) {
  if (const size_t count = items.size(); count > kMostListed) {
    items.resize(kMostListed);
    items.push_back(fmt::format("and {} more", format_count(count - kMostListed)));
  }
  return join(items, "; ");
}

std::string describe_edit(const EditInForce& edit) {
  const std::string target = quote_word(edit.target);
  if (edit.verb == "set") {
    return fmt::format("set {} {}={}", target, edit.parameter,
                       edit.restores ? "model" : fmt::format("{}", edit.value));
  }
  if (edit.verb == "scale") return fmt::format("scale {} {} {}", quote_word(edit.source), target, edit.value);
  if (edit.verb != "silence") return fmt::format("{} {} {}", edit.verb, target, edit.value);
  return edit.value > 0 ? fmt::format("silence {} until {} ms", target, edit.value) : "silence " + target;
}

std::vector<std::string> describe_trials(const Simulation& simulation) {
  std::vector<std::string> sets;
  for (const Experiment::TrialSet& set : simulation.experiment().trial_sets()) {
    const Step next = simulation.experiment().next_step(set);
    if (next == kNever) continue;
    sets.push_back(fmt::format("{} of {} of '{}', every {} ms from {} ms",
                               format_count(set.count - set.given), counted(set.count, "trial"), set.command,
                               set.every_ms, simulation.network().to_ms(next)));
  }
  return sets;
}

}  // namespace

std::vector<std::string> resume_notes(const SavedRun& saved, const Simulation& simulation) {
  std::vector<std::string> notes, pending = describe_trials(simulation), edits;
  for (const SavedCommand& entry : saved.pending)
    pending.push_back(fmt::format("'{}' at {} ms", entry.command, entry.time_ms));
  std::ranges::transform(simulation.experiment().in_force(saved.step), std::back_inserter(edits),
                         describe_edit);
  if (!pending.empty())
    notes.push_back(
        fmt::format("kept pending from the checkpoint at {} ms: {}", saved.time_ms, listed(pending)));
  if (!edits.empty())
    notes.push_back(
        fmt::format("edits in force from the checkpoint at {} ms: {}", saved.time_ms, listed(edits)));
  return notes;
}

}  // namespace spikehelm
