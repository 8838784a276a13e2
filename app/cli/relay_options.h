// The options of `spikehelm run` that only the relay acts on: where it listens, and what ParaView is given.
#pragma once

#include <optional>

#include "app/cli/arguments.h"

namespace spikehelm::cli {

class RelayChoices {
 public:
  void add_to(std::vector<Option>& options);

  // The words for spikehelm-relay; none if the run needs no relay. Throws InputError.
  std::vector<std::string> arguments(bool listen, bool dry_run) const;

 private:
  std::vector<std::string> scripts_;
  std::optional<std::string> paraview_, bind_;
  bool hints_ = true;
};

}  // namespace spikehelm::cli
