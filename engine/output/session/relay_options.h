// The options of `spikehelm run` that only the relay acts on: where it listens, and what ParaView is given.
#pragma once

#include <optional>

#include "engine/base/arguments/options.h"

namespace spikehelm::cli {

class RelayChoices {
 public:
  std::vector<Option> options();

  // The words for spikehelm-relay; none if the run needs no relay. Throws InputError.
  std::vector<std::string> arguments(bool listen, bool dry_run, bool has_relay) const;

 private:
  std::vector<std::string> scripts_;
  std::optional<std::string> paraview_, bind_;
  bool no_hints_ = false;
};

}  // namespace spikehelm::cli
