#include "ui/store/stimuli.h"

#include "ui/store/targets.h"

namespace spikehelm::ui {

std::vector<Stimulus> stimuliOf(const History& history) {
  std::vector<Stimulus> stimuli;
  std::map<size_t, std::vector<uint32_t>> still_reached;  // by stimulus, once a `cancel` has met it
  for (const auto& [outcome, command] : history.commands()) {
    if (command.is("stimulate")) {
      const command::Stimulate setting = stimulus_of(command);
      stimuli.push_back({&outcome, setting, {outcome.time_ms, outcome.time_ms + setting.duration_ms}});
    }
    if (!command.is("cancel")) continue;
    const std::vector<uint32_t> ended =
        populationsOf(history.run(), command.has("target") ? command.text("target") : "*");
    for (size_t i = 0; i < stimuli.size(); ++i) {
      if (stimuli[i].time.to_ms <= outcome.time_ms) continue;
      std::vector<uint32_t>& reached =
          still_reached.try_emplace(i, populationsOf(history.run(), stimuli[i].setting.target)).first->second;
      std::erase_if(reached, [&](uint32_t p) { return std::ranges::binary_search(ended, p); });
      if (reached.empty()) stimuli[i].time.to_ms = outcome.time_ms;
    }
  }
  return stimuli;
}

}  // namespace spikehelm::ui
