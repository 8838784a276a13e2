#include "app/cli/relay_options.h"

#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "app/cli/launcher.h"
#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/base/text.h"

namespace spikehelm::cli {
namespace {

namespace fs = std::filesystem;
using Text = const std::string&;

bool is_host(Text text, std::string_view punctuation) {
  return !text.empty() && text.size() < 256 && text[0] != '-' && std::ranges::all_of(text, [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || punctuation.find(c) != std::string::npos;
  });
}

// ParaView imports a script as a module, and takes a folder or a .zip file as a package.
std::string script_from(Text text) {
  if (text.empty()) refuse("the script's name is empty");
  if (access(text.c_str(), R_OK) != 0) refuse("{}: {}", text, to_lower(std::strerror(errno)));
  fs::path path = fs::absolute(text);
  if (fs::is_directory(path)) {
    path = fs::canonical(path);
    if (!fs::is_regular_file(path / "__init__.py")) refuse("{}: this folder has no __init__.py", text);
  } else if (!fs::is_regular_file(path) || (path.extension() != ".py" && path.extension() != ".zip")) {
    refuse("{}: a Catalyst script is a .py file, or a package in a folder or .zip file", text);
  }
  if ((fs::is_directory(path) ? path.filename() : path.stem()).string().find('.') != std::string::npos) {
    refuse("{}: Python cannot import a module with a dot in its name; rename it", text);
  }
  return path;
}

std::string paraview_from(Text text) {
  const size_t colon = text.rfind(':');
  const std::string host = colon == std::string::npos ? "127.0.0.1" : text.substr(0, colon);
  if (!is_host(host, ".-_"))
    refuse("expected PORT or HOST:PORT, with a host name or an IPv4 address, not {}", in_quotes(text));
  return fmt::format("{}:{}", host, whole_number_from(text.substr(colon + 1), 1, UINT16_MAX));
}

// Why this machine cannot listen there; empty if it can.
std::string obstacle_to_listening(Text address) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(address.c_str(), "0", &hints, &found); error != 0)
    return to_lower(gai_strerror(error));
  bool bound = false;
  for (const addrinfo* place = found; place != nullptr && !bound; place = place->ai_next) {
    const int trial = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bound = bind(trial, place->ai_addr, place->ai_addrlen) == 0;
    close(trial);
  }
  freeaddrinfo(found);
  return bound ? "" : "it is not an address of this machine";
}

std::string address_from(Text text) {
  if (!is_host(text, ".-_:")) refuse("expected an address such as 0.0.0.0, not {}", in_quotes(text));
  // In a job, rank 0 may be on another machine, and its relay reports for itself.
  if (inside_mpi_job() || std::getenv("SLURM_JOB_ID") != nullptr) return text;
  if (const std::string obstacle = obstacle_to_listening(text); !obstacle.empty())
    refuse("cannot listen on {}: {}", text, obstacle);
  return text;
}

}  // namespace

void RelayChoices::add_to(std::vector<Option>& options) {
  options.insert(
      options.end(),
      {{"--bind", "ADDRESS",
        "Listens there, as in 0.0.0.0, instead of on loopback; the link is not encrypted",
        [this](Text text) { bind_ = address_from(text); }},
       {"--no-hints", "", "Does not print the commands that watch from another machine",
        [this](Text) { hints_ = false; }},
       {"--catalyst-script", "FILE", "Runs a ParaView Catalyst Python script on the frames; repeatable",
        [this](Text text) { scripts_.push_back(script_from(text)); }, true},
       {"--paraview-live", "[HOST:]PORT", "Connects to a ParaView that you trust, through Catalyst Live",
        [this](Text text) { paraview_ = paraview_from(text); }}});
}

std::vector<std::string> RelayChoices::arguments(bool listen, bool dry_run) const {
  if (bind_ && !listen) refuse("--bind needs --listen");
  std::vector<std::string> words;
  for (Text script : scripts_) words.insert(words.end(), {"--script", script});
  if (paraview_) words.insert(words.end(), {"--paraview-live", *paraview_});
  if (!words.empty()) {
    const char* option = scripts_.empty() ? "--paraview-live" : "--catalyst-script";
    if (dry_run) refuse("--dry-run runs no step, so it takes no {}", option);
    if (!fs::exists(sibling_program("spikehelm-relay")))
      refuse("{} needs spikehelm-relay, which is not installed with the engine alone", option);
    if (!listen) words.insert(words.end(), {"--listen", "no"});
  }
  if (bind_) words.insert(words.end(), {"--bind", *bind_});
  if (listen && hints_) words.insert(words.end(), {"--hints", "yes"});
  return words;
}

}  // namespace spikehelm::cli
