#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace spikehelm {

// The keys that a command adds to its outcome, in the order in which they were first set.
class Details {
 public:
  struct Json {
    std::string text;  // of an array or an object
  };
  using Value = std::variant<bool, uint64_t, double, std::string, Json>;  // NaN becomes null

  void set(const std::string& key, Value value);
  std::string to_json() const;

 private:
  std::vector<std::pair<std::string, Value>> entries_;
};

}  // namespace spikehelm
