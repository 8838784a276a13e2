#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "engine/base/names.h"

namespace spikehelm::cli {

// Only what is `broken` makes a machine unhealthy: the rest is optional.
enum class Health { ok, limited, missing, broken };

struct Finding {
  using Value = std::variant<std::string, bool, uint64_t, std::vector<std::string>>;

  Health health = Health::ok;
  std::string found, cost, remedy;
  std::vector<std::pair<std::string, Value>> facts;  // for --json

  void add_fact(std::string key, const Value& value) { facts.emplace_back(std::move(key), value); }

  Finding& conclude(Health verdict, std::string what, std::string its_cost = "",
                    std::string its_remedy = "") {
    health = verdict;
    found = std::move(what);
    cost = std::move(its_cost);
    remedy = std::move(its_remedy);
    return *this;
  }
};

// Each takes about `seconds` at most, and they may run at once.
Finding check_machine(double seconds);
Finding check_mpi(double seconds);
Finding check_gpu(double seconds);
Finding check_paraview(double seconds);
Finding check_opengl(double seconds);
Finding check_ssh(double seconds);

}  // namespace spikehelm::cli

template <>
struct spikehelm::Names<spikehelm::cli::Health> {
  static constexpr std::array all = {"ok", "limited", "missing", "broken"};
};
