#include "engine/protocol/trial_sets.h"

#include <nlohmann/json.hpp>

#include "engine/protocol/command.h"

namespace spikehelm {
namespace {

// A missing number reads as 0. Other commands' details can be large, so they are not parsed.
TrialNumber numbers_in(const Outcome& outcome) {
  if (!outcome.applied || outcome.details.find("\"trial_set\"") == std::string::npos) return {};
  const nlohmann::json details = nlohmann::json::parse(outcome.details, nullptr, false);
  const auto number = [&](const char* key) {
    return details.contains(key) && details[key].is_number_unsigned() ? details[key].get<uint64_t>() : 0;
  };
  return {number("trial_set"), number("trial")};
}

}  // namespace

std::optional<TrialNumber> trial_of(const Outcome& outcome) {
  const TrialNumber number = numbers_in(outcome);
  return number.set > 0 && number.trial > 0 ? std::optional(number) : std::nullopt;
}

void note_trials(TrialSets& sets, const Outcome& outcome) {
  const TrialNumber number = numbers_in(outcome);
  if (number.set == 0 || !(outcome.time_ms >= 0 && outcome.time_ms <= 1e15)) return;
  if (number.trial == 0) {
    if (const std::optional<Command> trials = applied_command(outcome); trials && trials->is("trials")) {
      sets[number.set] = {trials->text("command"), trials->whole_number("count"), outcome.time_ms,
                          trials->number("every")};
    }
    return;
  }
  TrialSet& set = sets.try_emplace(number.set, TrialSet{outcome.command, 0, outcome.time_ms}).first->second;
  if (!set.onsets_ms.empty() && outcome.time_ms <= set.onsets_ms.back()) return;
  if (set.every_ms == 0) set.every_ms = outcome.time_ms - set.begin_ms;
  set.onsets_ms.push_back(outcome.time_ms);
}

}  // namespace spikehelm
