#include "catalyst/relay/listener.h"

#include <pwd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "catalyst/wire/connection_file.h"
#include "catalyst/wire/host_names.h"
#include "catalyst/wire/protocol.h"
#include "engine/base/error.h"
#include "engine/base/text.h"

namespace spikehelm {
namespace {

// A message of some text and one descriptor. It points into itself, so it cannot be copied.
struct DescriptorMessage {
  explicit DescriptorMessage(std::string& text) : body{text.data(), text.size()} {}
  DescriptorMessage(const DescriptorMessage&) = delete;
  DescriptorMessage& operator=(const DescriptorMessage&) = delete;

  iovec body;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{nullptr, 0, &body, 1, control.data(), control.size(), 0};
};

void store_endpoint(const Descriptor& handover, const Endpoint& endpoint) {
  std::string text = endpoint.steering_token + ' ' + endpoint.watching_token;
  DescriptorMessage message(text);
  const int listener = endpoint.socket.get();
  cmsghdr header{};
  header.cmsg_len = CMSG_LEN(sizeof listener);
  header.cmsg_level = SOL_SOCKET;
  header.cmsg_type = SCM_RIGHTS;
  std::memcpy(message.control.data(), &header, sizeof header);
  std::memcpy(message.control.data() + CMSG_LEN(0), &listener, sizeof listener);
  if (sendmsg(handover.get(), &message.header, MSG_DONTWAIT | MSG_NOSIGNAL) < 0) {
    fmt::print(stderr, "note: a restarted relay would have another port and other tokens: {}\n",
               std::strerror(errno));
  }
}

// It leaves the endpoint there for the next relay.
std::optional<Endpoint> peek_endpoint(const Descriptor& handover) {
  std::string text(256, '\0');
  DescriptorMessage message(text);
  const ssize_t size = recvmsg(handover.get(), &message.header, MSG_PEEK | MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  if (size <= 0 || message.header.msg_controllen < CMSG_LEN(sizeof(int))) return std::nullopt;
  int listener = -1;
  std::memcpy(&listener, message.control.data() + CMSG_LEN(0), sizeof listener);
  text.resize(static_cast<size_t>(size));
  const size_t blank = text.find(' ');
  return Endpoint{Descriptor(listener), text.substr(0, blank), text.substr(blank + 1)};
}

std::string ssh_destination(const std::string& host) {
  const passwd* user = getpwuid(geteuid());
  return user == nullptr ? shell_word(host) : shell_word(user->pw_name) + '@' + shell_word(host);
}

// Inside a Slurm job, the way in from outside leads through the machine on which the job was submitted.
void print_remote_hints(const Connection& connection, const std::filesystem::path& connection_file) {
  const char* submit_host =
      std::getenv("SLURM_JOB_ID") != nullptr ? std::getenv("SLURM_SUBMIT_HOST") : nullptr;
  const bool has_login_node = submit_host != nullptr && *submit_host != 0 && submit_host != node_name();
  const std::string login = ssh_destination(has_login_node ? submit_host : node_name());
  const std::string forward =
      shell_word(fmt::format("{}:{}", connection.port, host_and_port(connection.host, connection.port)));
  fmt::print(stderr,
             "From another machine: spikehelm view --ssh {} {}\nOr make the tunnel yourself: ssh -N {}\n",
             login, shell_word(absolute(connection_file).lexically_normal().parent_path().string()),
             has_login_node && is_loopback(connection.host)
                 ? fmt::format("-J {} -L {} {}", login, forward, ssh_destination(node_name()))
                 : fmt::format("-L {} {}", forward, login));
}

void remove_if_ours(const std::filesystem::path& file, const std::string& token) try {
  if (read_connection(file).token == token) std::filesystem::remove(file);
} catch (const std::exception&) {
  // The file is gone or is somebody else's by now.
}

}  // namespace

Listener::Listener(const RelayOptions& options)
    : connection_file_(options.connection_file),
      watch_file_(connection_file_.parent_path() / kWatchFile),
      handover_sender_(adopt_descriptor(options.handover)),
      handover_receiver_(adopt_descriptor(options.handover < 0 ? -1 : options.handover + 1)) {
  std::optional<Endpoint> earlier = peek_endpoint(handover_receiver_);
  const bool is_first = !earlier;
  endpoint_ = earlier ? std::move(*earlier) : Endpoint{listen_on(options.bind), make_token(), make_token()};
  if (is_first && handover_sender_) store_endpoint(handover_sender_, endpoint_);
  const bool binds_all = options.bind == "0.0.0.0" || options.bind == "::";
  const Connection connection{binds_all ? node_name() : options.bind, port_of(endpoint_.socket),
                              endpoint_.steering_token};
  write_connection_file(connection_file_, connection);
  // The user may have made the watch file readable to others, and a new one would be private again.
  if (is_first || !exists(watch_file_))
    write_watch_file(watch_file_, {connection.host, connection.port, endpoint_.watching_token});
  if (is_first && !is_loopback(options.bind)) {
    fmt::print(
        stderr,
        "warning: port {} of {} is open to the network, and the link is not encrypted: whoever can read "
        "the traffic can take a token\n",
        connection.port, connection.host);
  }
  if (is_first && options.hints) print_remote_hints(connection, connection_file_);
}

Listener::~Listener() {
  if (is_handed_over()) return;
  shutdown(endpoint_.socket.get(), SHUT_RDWR);  // closing would leave the handover's copy listening
  remove_if_ours(watch_file_, endpoint_.watching_token);
  remove_if_ours(connection_file_, endpoint_.steering_token);
}

void Listener::add_to_registry(const RunInfo& run) try {
  registration_.emplace(
      ListedEngine{run.model, run.neurons, run.ranks, std::time(nullptr), connection_file_});
} catch (const std::runtime_error& error) {
  fmt::print(stderr, "note: the window's Attach will not list this engine: {}\n", error.what());
}

}  // namespace spikehelm
