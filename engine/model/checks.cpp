#include "engine/model/checks.h"

#include <utf8cpp/utf8/core.h>

#include <algorithm>

namespace spikehelm {
namespace {

// About 35 standard deviations out. Beyond it, a neuron's share of the tail is too small for a double.
constexpr double kSmallestKeptShare = 1e-280;

}  // namespace

bool is_valid_delay(double ms, double dt_ms) {
  const uint64_t steps = nearest_steps(ms, dt_ms);
  return steps >= 1 && steps <= limits::kDelaySteps;
}

void Checker::name(std::string_view text) const {
  if (trim(text).empty()) refuse("the name is empty");
  if (text.size() > limits::kNameBytes) refuse("the name is longer than {} bytes", limits::kNameBytes);
  if (!utf8::is_valid(text.begin(), text.end())) refuse("the name is not UTF-8 text");
  if (std::any_of(text.begin(), text.end(), [](unsigned char c) { return c < 0x20 || c == 0x7F; })) {
    refuse("the name {} has a control character", in_quotes(text));
  }
}

void Checker::number(std::string_view key, double value, Range allowed) const {
  if (within(value, allowed)) return;
  refuse("{} is {}, and must be between {:g} and {:g}", key, value, allowed.low, allowed.high);
}

void Checker::distribution(std::string_view key, const Distribution& distribution) const {
  if (!(distribution.min < distribution.max)) {
    refuse("{}: min ({}) must be below max ({})", key, distribution.min, distribution.max);
  }
  if (distribution.kind == Distribution::Kind::uniform) {
    number(fmt::format("{}: min", key), distribution.min, kAnySign);
    number(fmt::format("{}: max", key), distribution.max, kAnySign);
    return;
  }
  number(fmt::format("{}: mean", key), distribution.mean, kAnySign);
  number(fmt::format("{}: std", key), distribution.std, {0, limits::kMagnitude});
  if (!(Quantiles(distribution).kept_share() >= kSmallestKeptShare)) {
    refuse("{}: the distribution has no values between min ({}) and max ({})", key, distribution.min,
           distribution.max);
  }
}

void Checker::drawn(std::string_view key, Range range, Range allowed) const {
  for (const double value : {range.low, range.high}) {
    if (within(value, allowed)) continue;
    refuse(
        "{} can be drawn as {:g}, and must be between {:g} and {:g}; give its distribution a min and a max",
        key, value, allowed.low, allowed.high);
  }
}

void Checker::neuron_value(std::string_view key, const NeuronValue& value, uint32_t neurons,
                           Range allowed) const {
  if (const auto* constant = std::get_if<double>(&value)) {
    number(key, *constant, allowed);
  } else if (const auto* list = std::get_if<std::vector<double>>(&value)) {
    if (list->size() != neurons) refuse("{} lists {} values for {} neurons", key, list->size(), neurons);
    for (size_t i = 0; i < list->size(); ++i) {
      if (!within((*list)[i], allowed)) number(fmt::format("{} of neuron {}", key, i), (*list)[i], allowed);
    }
  } else {
    distribution(key, std::get<Distribution>(value));
    drawn(key, value_range(value), allowed);
  }
}

void Checker::weight(std::string_view key, const SynapseValue& value) const {
  if (const auto* constant = std::get_if<double>(&value)) return number(key, *constant, kAnySign);
  distribution(key, std::get<Distribution>(value));
  drawn(key, weight_range(value), kAnySign);
}

void Checker::delay(std::string_view key, const SynapseValue& value_ms, double dt_ms) const {
  const auto* drawn_from = std::get_if<Distribution>(&value_ms);
  if (drawn_from != nullptr) distribution(key, *drawn_from);
  const Range range = delay_range(value_ms);
  for (const double ms : {range.low, range.high}) {
    if (is_valid_delay(ms, dt_ms)) continue;
    refuse("{} {} {:g} ms, and must be between half a step ({:g} ms) and {} steps ({:g} ms){}", key,
           drawn_from != nullptr ? "can be drawn as" : "is", ms, dt_ms / 2, format_count(limits::kDelaySteps),
           dt_ms * limits::kDelaySteps,
           drawn_from != nullptr ? "; give its distribution a min and a max" : "");
  }
}

}  // namespace spikehelm
