#include "catalyst/wire/host_names.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <sys/utsname.h>

#include "engine/base/text.h"

namespace spikehelm {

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

std::string host_and_port(const std::string& host, uint16_t port) {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

}  // namespace spikehelm
