#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace spikehelm {

// The keys that a command adds to its outcome, in the order in which they were first set.
class Details {
 public:
  using Value = std::variant<bool, uint64_t, double, std::string>;

  void set(const std::string& key, Value value);
  std::string to_json() const;

 private:
  std::vector<std::pair<std::string, Value>> entries_;
};

}  // namespace spikehelm
