#include "ui/store/stimuli.h"

#include <cmath>

#include "ui/store/periods.h"

namespace spikehelm::ui {

std::vector<Stimulus> stimuliOf(const History& history) {
  std::vector<Stimulus> stimuli;
  std::map<const Outcome*, double> ends_ms;  // of each one's last part
  for (const Period& period : periodsIn(history, {0, INFINITY})) {
    if (period.kind == Period::Kind::stimulus) ends_ms[period.outcome] = period.time.to_ms;
  }
  for (const auto& [outcome, command] : history.commands()) {
    if (const auto end = ends_ms.find(&outcome); end != ends_ms.end())
      stimuli.push_back({&outcome, stimulus_of(command), {outcome.time_ms, end->second}});
  }
  return stimuli;
}

}  // namespace spikehelm::ui
