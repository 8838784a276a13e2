#include "catalyst/tunnel/tunnel.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <sstream>

#include "catalyst/tunnel/ssh_session.h"
#include "catalyst/wire/host_names.h"
#include "engine/base/arguments/options.h"

namespace spikehelm {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr std::string_view kAnswerMark = "\nspikehelm-answer\n";
constexpr std::string_view kIdentifyScript =
    R"sh(printf '\nspikehelm-answer\n%s\n%s\n' "$(uname -n)" "$(id -un)")sh";

// Prints one word for what it found at $p, then the file's text.
constexpr std::string_view kFetchScript = R"sh(
if [ -d "$p" ]; then
  if [ ! -x "$p" ]; then echo unreadable; exit
  elif [ -r "$p/connection.json" ]; then p=$p/connection.json
  elif [ -e "$p/watch.json" ]; then p=$p/watch.json
  elif [ -e "$p/connection.json" ]; then echo unreadable; exit
  elif [ -e "$p/report.json" ]; then echo finished; exit
  else echo idle; exit
  fi
fi
if [ ! -f "$p" ]; then echo absent
elif [ ! -r "$p" ]; then echo unreadable
else echo found; dd bs=4096 count=1 <"$p" 2>/dev/null
fi
)sh";

// ssh hands host names to shells, in ProxyCommand for one, and takes a leading dash for an option.
bool is_name(std::string_view text, std::string_view punctuation) {
  const auto allowed = [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || punctuation.find(c) != std::string_view::npos;
  };
  const auto has = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
  return !text.empty() && text[0] != '-' && !has("@-") && !has(",-") && !has("/-") &&
         std::ranges::all_of(text, allowed);
}

std::string destination_from(std::string_view option, const std::string& text, std::string_view punctuation) {
  if (!is_name(text, punctuation))
    refuse("{} must be [USER@]HOST or a name from ssh's configuration, not {}", option, in_quotes(text));
  return text;
}

// Not under TMPDIR, as a socket's path must be short, and ssh expands some characters in it.
class SocketFolder {
 public:
  SocketFolder() {
    if (mkdtemp(path_.data()) == nullptr) fail("{}: cannot be made: {}", path_, std::strerror(errno));
  }
  SocketFolder(const SocketFolder&) = delete;
  SocketFolder& operator=(const SocketFolder&) = delete;
  ~SocketFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  std::string socket(const char* name) const { return path_ + "/" + name; }

 private:
  std::string path_ = "/tmp/spikehelm-ssh-XXXXXX";
};

struct Answer {
  std::string node, user, finding, text;
};

Answer ask(const SshSession& session, const std::string& host, const std::string& script) {
  const std::string output = session.run_script(fmt::format("{}\n{}", kIdentifyScript, script));
  const size_t mark = output.find(kAnswerMark);
  if (mark == std::string::npos) fail("{} let you in, but did not run sh for you", host);
  std::istringstream lines(output.substr(mark + kAnswerMark.size()));
  Answer answer;
  for (std::string* line : {&answer.node, &answer.user, &answer.finding}) std::getline(lines, *line);
  std::getline(lines, answer.text, '\0');
  return answer;
}

// A command starts in the home folder, so ~/ needs no shell.
std::string fetch_script(const std::string& place) {
  const std::string path = place == "~" ? "." : place.starts_with("~/") ? place.substr(2) : place;
  return fmt::format("p={}{}", shell_word(place.starts_with('/') ? path : "./" + path), kFetchScript);
}

Connection connection_in(const Answer& answer, const std::string& name) {
  if (answer.finding == "found") return parse_connection(answer.text, name);
  if (answer.finding == "finished") fail("{}: the run has finished; copy the folder here to replay it", name);
  if (answer.finding == "idle") fail("{}: no engine listens there; a run needs --listen for that", name);
  if (answer.finding == "unreadable") refuse("{}: {} may not read it", name, answer.user);
  refuse("{}: there is no such folder or file; a relative path starts in the home folder there", name);
}

// One of them may have its domain, and the other not.
bool same_machine(const std::string& a, const std::string& b) {
  return (to_lower(a) + ".").starts_with(to_lower(b) + ".") ||
         (to_lower(b) + ".").starts_with(to_lower(a) + ".");
}

// The second login, to a node, must not take over the settings that say where HOST is.
Words ssh_words(const SshOptions& options, bool to_node) {
  Words words;
  if (!options.config.empty()) words = {"-F", options.config};
  if (!options.jump.empty() && !to_node) words.insert(words.end(), {"-J", options.jump});
  for (const std::string& setting : options.settings) {
    const std::string key = to_lower(setting.substr(0, setting.find('=')));
    const bool locates =
        key == "hostname" || key == "hostkeyalias" || key == "port" || key.starts_with("proxy");
    if (!to_node || !locates) words.insert(words.end(), {"-o", setting});
  }
  return words;
}

}  // namespace

std::vector<cli::Option> SshOptions::options() {
  using cli::Text;
  const auto take_config = [this](Text text) {
    if (access(text.c_str(), R_OK) != 0) refuse("{}: {}", text, to_lower(std::strerror(errno)));
    config = text;
  };
  const auto take_setting = [this](Text text) {
    if (text.find('=') == std::string::npos || !is_name(text.substr(0, text.find('=')), ""))
      refuse("--ssh-option must be KEY=VALUE, as in Port=2222, not {}", in_quotes(text));
    settings.push_back(text);
  };
  return {
      {"--ssh", "[USER@]HOST",
       "Reaches the engine through a tunnel; DIR is a path on HOST, or a connection file here",
       [this](Text text) { host = destination_from("--ssh", text, "._-@:/[]"); }},
      {"--ssh-jump", "HOST", "Goes through this host first, as with ssh -J",
       [this](Text text) { jump = destination_from("--ssh-jump", text, "._-@:/[],"); }},
      {"--ssh-config", "FILE", "Replaces ~/.ssh/config", take_config},
      cli::repeated_option("--ssh-option", "KEY=VALUE", "A setting for ssh, as in Port=2222", take_setting)};
}

void SshOptions::check() const {
  if (host.empty() && !(jump.empty() && config.empty() && settings.empty()))
    refuse("--ssh-jump, --ssh-config and --ssh-option need --ssh HOST");
}

Tunnel::Tunnel(const SshOptions& options, const std::string& place, const std::stop_token& stop) {
  std::error_code ignored;
  const bool is_here = fs::is_regular_file(place, ignored);
  const std::string name = is_here ? place : options.host + ":" + place;
  if (is_here) connection_ = read_connection(place);

  // The sockets serve only to set the tunnel up, so a viewer that is killed later leaves nothing behind.
  const SocketFolder folder;
  login_ =
      std::make_unique<SshSession>(options.host, ssh_words(options, false), folder.socket("login"), stop);
  const Answer answer = ask(*login_, options.host, is_here ? "" : fetch_script(place));
  if (!is_here) connection_ = connection_in(answer, name);

  const std::string host = connection_.host, node = connection_.node;
  if (!is_name(host, "._-:")) refuse("{}: \"host\" is not a host name: {}", name, in_quotes(host));
  if (is_loopback(host) && !node.empty() && !same_machine(node, answer.node)) {
    if (!is_name(node, "._-")) refuse("{}: \"node\" is not a host name: {}", name, in_quotes(node));
    Words words = {"-o", "ProxyCommand=" + login_->proxy_command()};
    if (is_name(answer.user, "._-@")) words.insert(words.end(), {"-l", answer.user});
    std::ranges::copy(ssh_words(options, true), std::back_inserter(words));
    try {
      node_ = std::make_unique<SshSession>(node, words, folder.socket("node"), stop);
    } catch (const std::runtime_error& error) {
      fail(
          "{}: the engine runs on {}, and {}. Where logins to nodes are barred, start the run with --bind "
          "0.0.0.0",
          name, node, error.what());
    }
  }

  const SshSession& last = node_ ? *node_ : *login_;
  const std::string target = host_and_port(host, connection_.port);
  if (last.is_refused(target)) {
    fail("{}: {} cannot reach the engine at {}; the engine is gone, or that machine does not forward ports",
         name, node_ ? node : options.host, target);
  }
  connection_.port = last.forward(target);
  connection_.host = "127.0.0.1";
}

Tunnel::~Tunnel() = default;

bool Tunnel::is_open() const { return login_->is_open() && (!node_ || node_->is_open()); }

}  // namespace spikehelm
