#include "ui/store/periods.h"

#include <cmath>

#include "engine/base/error.h"
#include "engine/protocol/targets.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {
namespace {

using Populations = std::vector<uint32_t>;

constexpr size_t kNoPeriod = SIZE_MAX;

QString labelOf(const EditInForce& edit) {
  const QString target = text(edit.target),
                value = edit.restores ? "model" : QString::number(edit.value, 'g', 6);
  if (edit.verb == "scale") return QString("%1 → %2 ×%3").arg(text(edit.source), target, value);
  if (edit.verb == "drive") return QString("Drive %1 ×%2").arg(target, value);
  return QString("%1 %2 = %3").arg(target, text(edit.parameter), value);
}

// Goes through the commands in order of time.
class PeriodFinder {
 public:
  PeriodFinder(const RunInfo& run, TimeRange range) : run_(run), range_(range) {}

  void take(const SpikeCommand& given) {
    const Command& command = given.command;
    now_ms_ = given.outcome.time_ms;
    outcome_ = &given.outcome;
    const std::string target = command.text("target");
    const double steps = std::ceil(command.number("duration") / run_.dt_ms - 1e-3);  // as the engine rounds
    const double end_ms = command.has("duration") ? now_ms_ + steps * run_.dt_ms : INFINITY;
    if (command.is("stimulate")) {
      begin(Period::Kind::stimulus, target, end_ms, command.has("radius") ? "a spot of " : "");
    } else if (command.is("cancel")) {
      end(Period::Kind::stimulus, command.has("target") ? &find(target, SpikeSources::included) : nullptr);
    } else if (command.is("silence") && command.has("off")) {
      end(Period::Kind::silence, &find(target, SpikeSources::included));
    } else if (command.is("silence")) {
      begin(Period::Kind::silence, target, end_ms);
    } else if (command.is("set")) {
      for (const auto& [name, value] : assignments_of(command))
        edit({"set", name, "", target, value.value_or(0), !value});
    } else if (command.is("scale") || command.is("drive")) {
      const double factor = command.number("factor");
      edit(
          {command.is("scale") ? "scale" : "drive", "", command.text("source"), target, factor, factor == 1});
    }
  }

  void takeEarlier(const EditInForce& earlier, double since_ms) {
    now_ms_ = since_ms;
    if (earlier.verb != "silence") return edit(earlier);
    begin(Period::Kind::silence, earlier.target, earlier.value > 0 ? earlier.value : INFINITY);
  }

  std::vector<Period> finish() {
    std::erase_if(periods_, [&](const Period& each) { return intersection(each.time, range_).length() < 0; });
    return std::move(periods_);
  }

 private:
  const Populations& find(const std::string& name, SpikeSources sources) {
    const auto [found, is_new] = targets_.try_emplace({name, sources});
    try {
      if (is_new) found->second = find_targets(run_, name, sources);
    } catch (const InputError&) {
      found->second = {};  // only a damaged recording has an applied command with no target
    }
    return found->second;
  }

  void begin(Period::Kind kind, const std::string& target, double end_ms, const char* part = "") {
    if (end_ms < range_.from_ms || now_ms_ > range_.to_ms) return;
    const bool silences = kind == Period::Kind::silence;
    periods_.push_back({kind,
                        {now_ms_, end_ms},
                        (silences ? "Silence " : "Stimulate ") + (part + text(target)),
                        outcome_,
                        find(target, silences ? SpikeSources::included : SpikeSources::excluded)});
  }

  // For those populations, or for all.
  void end(Period::Kind kind, const Populations* ended) {
    std::vector<Period> remainders;
    for (Period& period : periods_) {
      if (period.kind != kind || period.time.to_ms <= now_ms_) continue;
      Populations left;
      if (ended != nullptr) std::ranges::set_difference(period.populations, *ended, std::back_inserter(left));
      if (left.size() == period.populations.size()) continue;
      if (!left.empty()) {
        remainders.push_back(
            {kind, {now_ms_, period.time.to_ms}, period.label, period.outcome, std::move(left)});
        if (!period.label.endsWith(" (part)")) remainders.back().label += " (part)";
      }
      period.time.to_ms = now_ms_;
    }
    periods_.insert(periods_.end(), remainders.begin(), remainders.end());
  }

  // The values that an edit changes: places in the run's projections, populations or parameters.
  const std::vector<size_t>& valuesOf(const EditInForce& edit) {
    const auto [found, is_new] = values_.try_emplace({edit.verb, edit.parameter, edit.source, edit.target});
    if (!is_new) return found->second;
    const Populations& targets = find(edit.target, SpikeSources::excluded);
    const auto is_target = [&](uint32_t p) { return std::ranges::binary_search(targets, p); };
    std::vector<size_t>& places = found->second;
    if (edit.verb == "scale") {
      const Populations& sources = find(edit.source, SpikeSources::included);
      for (size_t i = 0; i < run_.projections.size(); ++i) {
        const PathwayInfo& each = run_.projections[i];
        if (is_target(each.target) && std::ranges::binary_search(sources, each.source)) places.push_back(i);
      }
    } else if (edit.verb == "drive") {
      for (const uint32_t p : targets) {
        if (run_.populations[p].drive_hz > 0) places.push_back(p);
      }
    } else {
      for (size_t i = 0; i < run_.parameters.size(); ++i) {
        const ParameterInfo& each = run_.parameters[i];
        if (each.name == edit.parameter && !each.is_state && is_target(each.population)) places.push_back(i);
      }
    }
    return places;
  }

  void edit(const EditInForce& edit) {
    const std::vector<size_t>& places = valuesOf(edit);
    if (places.empty()) {
      if (edit.verb == "set")
        periods_.push_back({Period::Kind::moment,
                            {now_ms_, now_ms_},
                            labelOf(edit),
                            outcome_,
                            find(edit.target, SpikeSources::excluded)});
      return;
    }
    std::vector<size_t>& holders = holders_[edit.verb];
    holders.resize(std::max(holders.size(), places.back() + 1), kNoPeriod);
    const size_t own = edit.restores ? kNoPeriod : periods_.size();
    if (!edit.restores) {
      periods_.push_back({Period::Kind::edit,
                          {now_ms_, INFINITY},
                          labelOf(edit),
                          outcome_,
                          find(edit.target, SpikeSources::excluded)});
      held_.resize(periods_.size());
      held_[own] = places.size();
    }
    for (const size_t place : places) {
      const size_t last = std::exchange(holders[place], own);
      if (last != kNoPeriod && --held_[last] == 0) periods_[last].time.to_ms = now_ms_;
    }
  }

  const RunInfo& run_;
  TimeRange range_;
  double now_ms_ = 0;
  const Outcome* outcome_ = nullptr;
  std::vector<Period> periods_;
  std::map<std::pair<std::string, SpikeSources>, Populations> targets_;
  std::map<std::array<std::string, 4>, std::vector<size_t>> values_;
  std::map<std::string, std::vector<size_t>> holders_;  // by verb and value: the period that last set it
  std::vector<size_t> held_;                            // by period: how many values it still holds
};

// A window that attached late knows the earlier edits only from the frames.
void takeEarlierEdits(PeriodFinder& finder, const History& history) {
  const double first_ms = history.commands().empty() ? INFINITY : history.commands().front().outcome.time_ms;
  const Frame* oldest = history.frameAt(history.kept().from_ms);
  if (oldest == nullptr || oldest->begin_ms > first_ms) return;
  for (const EditInForce& edit : oldest->edits) finder.takeEarlier(edit, oldest->begin_ms);
}

}  // namespace

std::vector<Period> periodsIn(const History& history, TimeRange range) {
  PeriodFinder finder(history.run(), range);
  if (!history.hasAllCommands()) takeEarlierEdits(finder, history);
  for (const SpikeCommand& given : history.commands()) finder.take(given);
  return finder.finish();
}

}  // namespace spikehelm::ui
