#include "catalyst/door.h"

#include <sys/socket.h>

#include "catalyst/binding.h"
#include "catalyst/connection_file.h"
#include "catalyst/protocol.h"
#include "engine/base/error.h"

namespace spikehelm {
namespace {

void remove_own(const std::filesystem::path& file, const std::string& token) try {
  if (read_connection(file).token == token) std::filesystem::remove(file);
} catch (const std::exception&) {
  // The file is gone or is somebody else's by now.
}

}  // namespace

Door::Door(const RelayOptions& options)
    : connection_file_(options.connection_file),
      watch_file_(connection_file_.parent_path() / kWatchFile),
      locker_(options.locker) {
  std::optional<Entrance> kept = locker_.look();
  const bool is_new = !kept;
  entrance_ = kept ? std::move(*kept) : Entrance{listen_on(options.bind), make_token(), make_token()};
  if (is_new) locker_.put(entrance_);
  const Connection connection{reachable_host(options.bind), port_of(entrance_.listener),
                              entrance_.steering_token};
  write_connection_file(connection_file_, connection);
  // Its owner may have opened it to others, and a new one would be private again.
  if (is_new || !exists(watch_file_)) {
    write_watch_file(watch_file_, {connection.host, connection.port, entrance_.watching_token});
  }
  if (is_new) announce_listening(connection, options);
}

Door::~Door() {
  if (is_handed_over()) return;
  shutdown(entrance_.listener.get(), SHUT_RDWR);  // closing would leave the locker's copy listening
  remove_own(watch_file_, entrance_.watching_token);
  remove_own(connection_file_, entrance_.steering_token);
}

void Door::advertise(const RunInfo& run) try {
  registration_.emplace(
      ListedEngine{run.model, run.neurons, run.ranks, std::time(nullptr), connection_file_});
} catch (const std::runtime_error& error) {
  fmt::print(stderr, "note: the window's Attach will not list this engine: {}\n", error.what());
}

}  // namespace spikehelm
