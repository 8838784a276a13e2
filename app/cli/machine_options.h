// What `spikehelm topology` and `spikehelm scaling` share: the links' figures, and a run's measurements.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "engine/base/arguments/options.h"
#include "engine/teaching/machine/profile.h"

namespace spikehelm::cli {

// A figure that the user gave comes first, then the run's last ping-pong, then the default.
struct LinkOptions {
  std::optional<double> latency_s, hop_s, bytes_per_s;
  std::optional<LinkCosts> ping_pong;

  void add_to(std::vector<Option>& options);
  LinkCosts costs() const;
  nlohmann::ordered_json to_json() const;
  std::string sentence() const;
};

// Of a finished or running run, after its warm-up if that is known. Throws InputError.
RecordedProfile profile_of(const std::filesystem::path& folder);

}  // namespace spikehelm::cli
