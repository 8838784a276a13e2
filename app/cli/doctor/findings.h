#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "engine/base/names.h"

namespace spikehelm::cli {

// Only what is `broken` makes a machine unhealthy: the rest is optional.
enum class Health { ok, limited, missing, broken };

struct Finding {
  Health health = Health::ok;
  std::string found, cost, remedy;
};

using Facts = nlohmann::ordered_json;  // what --json adds to a finding

// Each takes about `seconds` at most, and they may run at once. Whatever could hang or crash is tried in
// another process.
Finding check_machine(double seconds, Facts& facts);
Finding check_mpi(double seconds, Facts& facts);
Finding check_gpu(double seconds, Facts& facts);
Finding check_paraview(double seconds, Facts& facts);
Finding check_opengl(double seconds, Facts& facts);
Finding check_ssh(double seconds, Facts& facts);

}  // namespace spikehelm::cli

template <>
struct spikehelm::Names<spikehelm::cli::Health> {
  static constexpr std::array all = {"ok", "limited", "missing", "broken"};
};
