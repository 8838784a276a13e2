// Takes the connections of a program's ranks, and hands their reports to the collector.
#pragma once

#include <list>

#include "app/watch/collector.h"
#include "engine/base/descriptor.h"

namespace spikehelm::watch {

class Listener {
 public:
  explicit Listener(const std::string& address);

  std::string contact() const;  // the value of tap::kVariable

  // Reads all that has arrived, or waits a moment for something.
  void serve(Collector& collector);

  bool has_ranks() const;
  void close_all(Collector& collector);

 private:
  struct Connection {
    Descriptor socket;
    Nanoseconds since = 0;
    std::optional<uint32_t> rank;  // once it has shown the token
    std::string unread;
  };

  bool read(Connection& connection, Collector& collector) const;
  bool take(Connection& connection, Collector& collector) const;

  std::string address_, greeting_, token_;
  Descriptor socket_;
  std::list<Connection> connections_;
};

}  // namespace spikehelm::watch
