// The checks of single values from which validate() is made.
#pragma once

#include <string>
#include <string_view>

#include "engine/model/distribution.h"
#include "engine/model/limits.h"
#include "engine/model/model.h"
#include "engine/model/validate.h"

namespace spikehelm {

// Checks the values of one part of a model. Every refusal starts with that part, as in "population 'V1/4E'".
class Checker {
 public:
  explicit Checker(std::string part) : part_(std::move(part)) {}

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) const {
    spikehelm::refuse("{}: {}", part_, fmt::format(format, std::forward<Args>(args)...));
  }

  void name(std::string_view text) const;
  void number(std::string_view key, double value, Range allowed) const;
  void neuron_value(std::string_view key, const NeuronValue& value, uint32_t neurons, Range allowed) const;
  void weight(std::string_view key, const SynapseValue& value) const;
  void delay(std::string_view key, const SynapseValue& value_ms, double dt_ms) const;

 private:
  void distribution(std::string_view key, const Distribution& distribution) const;
  void drawn(std::string_view key, Range range, Range allowed) const;

  std::string part_;
};

// False for NaN.
inline bool within(double value, Range allowed) { return value >= allowed.low && value <= allowed.high; }

bool is_valid_delay(double ms, double dt_ms);

}  // namespace spikehelm
