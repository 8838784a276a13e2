#pragma once

#include <sys/types.h>

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace spikehelm {

// Two connected local sockets.
class SocketPair {
 public:
  explicit SocketPair(int type);
  SocketPair(const SocketPair&) = delete;
  SocketPair& operator=(const SocketPair&) = delete;
  ~SocketPair();

  int ours() const { return ends_[0]; }
  int theirs() const { return ends_[1]; }
  void close_theirs();

 private:
  std::array<int, 2> ends_{-1, -1};
};

// One life of the relay program.
class RelayProcess {
 public:
  struct Death {
    std::string how;
    bool is_final = false;  // it refused its arguments, and would do so again
  };

  // `locker` outlives the process, and carries what it leaves for the next one.
  RelayProcess(const std::vector<std::string>& arguments, const SocketPair& locker);
  RelayProcess(const RelayProcess&) = delete;
  RelayProcess& operator=(const RelayProcess&) = delete;
  ~RelayProcess();  // kills it, unless it has ended or was left to its viewers

  int feed() const { return feed_.ours(); }
  void kill() const;
  std::optional<Death> death();  // never waits

  // Waits for the end of a relay for as long as it shows signs of life. `feed_more` sends what it can, and
  // says whether that was anything.
  void see_off(const std::function<bool()>& feed_more);

 private:
  double cpu_seconds() const;

  SocketPair feed_, pulse_;
  pid_t id_ = -1;
};

}  // namespace spikehelm
