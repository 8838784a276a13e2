// `--ssh HOST`: the way from this machine to an engine on another.
#pragma once

#include <memory>
#include <stop_token>
#include <vector>

#include "catalyst/wire/connection_file.h"
#include "engine/base/arguments/arguments.h"

namespace spikehelm {

class SshSession;

struct SshOptions {
  std::string host;  // empty without --ssh
  std::string jump, config;
  std::vector<std::string> settings;  // KEY=VALUE

  std::vector<cli::Option> options();  // they fill in this object
  void check() const;                  // after the parsing; throws InputError
};

// It closes with the thread that made it, however that ends.
class Tunnel {
 public:
  // `place` is a connection file on this machine, or else a run folder or connection file on the other.
  // `stop` is for a login in the background, as SshSession describes.
  Tunnel(const SshOptions& options, const std::string& place, const std::stop_token& stop = {});
  ~Tunnel();

  bool is_open() const;
  const Connection& connection() const { return connection_; }  // leads into the tunnel

 private:
  std::unique_ptr<SshSession> login_, node_;
  Connection connection_;
};

}  // namespace spikehelm
