#include "catalyst/binding.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <pwd.h>
#include <sys/socket.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cstring>
#include <memory>

#include "engine/base/error.h"
#include "engine/base/text.h"

namespace spikehelm {
namespace {

// `host` as an ssh destination for this user.
std::string destination(const std::string& host) {
  const passwd* user = getpwuid(geteuid());
  if (user == nullptr) return shell_word(host);
  return shell_word(user->pw_name) + "@" + shell_word(host);
}

// The machine on which this Slurm job was submitted, unless it is this one.
std::string login_node() {
  const char* host = std::getenv("SLURM_SUBMIT_HOST");
  return host != nullptr && std::getenv("SLURM_JOB_ID") != nullptr && host != node_name() ? host : "";
}

std::string remote_hints(const Connection& connection, const std::filesystem::path& connection_file) {
  const std::string login = login_node();
  const std::string entrance = destination(login.empty() ? node_name() : login);
  const std::string host =
      connection.host.find(':') == std::string::npos ? connection.host : "[" + connection.host + "]";
  const std::string forward = "-L " + shell_word(fmt::format("{0}:{1}:{0}", connection.port, host));
  const bool jumps = !login.empty() && is_loopback(connection.host);
  return fmt::format(
      "From another machine: spikehelm view --ssh {} {}\n"
      "Or make the tunnel yourself: ssh -N {}\n",
      entrance, shell_word(absolute(connection_file).lexically_normal().parent_path().string()),
      jumps ? fmt::format("-J {} {} {}", entrance, forward, destination(node_name()))
            : fmt::format("{} {}", forward, entrance));
}

}  // namespace

Descriptor listen_on(const std::string& address) {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(address.c_str(), "0", &hints, &found); error != 0) {
    fail("cannot listen on {}: {}", address, to_lower(gai_strerror(error)));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  int error = 0;
  for (const addrinfo* place = found; place != nullptr; place = place->ai_next) {
    Descriptor listener(socket(place->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (listener && bind(listener.get(), place->ai_addr, place->ai_addrlen) == 0 &&
        listen(listener.get(), SOMAXCONN) == 0) {
      return listener;
    }
    error = errno;
  }
  fail("cannot listen on {}: {}", address, to_lower(std::strerror(error)));
}

std::string node_name() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

bool is_loopback(const std::string& host) {
  in_addr number{};
  if (inet_pton(AF_INET, host.c_str(), &number) == 1) return ntohl(number.s_addr) >> 24 == IN_LOOPBACKNET;
  return host == "::1" || to_lower(host) == "localhost";
}

std::string reachable_host(const std::string& address) {
  return address == "0.0.0.0" || address == "::" ? node_name() : address;
}

void announce_listening(const Connection& connection, const RelayOptions& options) {
  if (!is_loopback(options.bind)) {
    fmt::print(
        stderr,
        "warning: port {} of {} is open to the network, and the link is not encrypted: whoever can read the "
        "traffic can take a token\n",
        connection.port, connection.host);
  }
  if (options.hints) std::fputs(remote_hints(connection, options.connection_file).c_str(), stderr);
}

}  // namespace spikehelm
