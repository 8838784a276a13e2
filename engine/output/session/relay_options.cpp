#include "engine/output/session/relay_options.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "engine/base/error.h"
#include "engine/base/socket.h"
#include "engine/base/text.h"
#include "engine/comm/job.h"

namespace spikehelm::cli {
namespace {

namespace fs = std::filesystem;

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

std::string address_from(Text text) {
  if (!is_host(text, ".-_:")) refuse("expected an address such as 0.0.0.0, not {}", in_quotes(text));
  // In a job, rank 0 may be on another machine, and its relay reports for itself.
  if (inside_mpi_job() || std::getenv("SLURM_JOB_ID") != nullptr) return text;
  try {
    listen_on(text);
  } catch (const std::runtime_error& error) {
    refuse("{}", error.what());
  }
  return text;
}

}  // namespace

std::vector<Option> RelayChoices::options() {
  return {
      {"--bind", "ADDRESS", "Listens there, as in 0.0.0.0, instead of on loopback; the link is not encrypted",
       [this](Text text) { bind_ = address_from(text); }},
      flag("--no-hints", "Does not print the commands that watch from another machine", no_hints_),
      repeated_option("--catalyst-script", "FILE", "Runs a ParaView Catalyst Python script on the frames",
                      [this](Text text) { scripts_.push_back(script_from(text)); }),
      {"--paraview-live", "[HOST:]PORT", "Connects to a ParaView that you trust, through Catalyst Live",
       [this](Text text) { paraview_ = paraview_from(text); }}};
}

std::vector<std::string> RelayChoices::arguments(bool listen, bool dry_run, bool has_relay) const {
  if (bind_ && !listen) refuse("--bind needs --listen");
  std::vector<std::string> words;
  for (Text script : scripts_) words.insert(words.end(), {"--script", script});
  if (paraview_) words.insert(words.end(), {"--paraview-live", *paraview_});
  if (!words.empty()) {
    const char* option = scripts_.empty() ? "--paraview-live" : "--catalyst-script";
    if (dry_run) refuse("--dry-run runs no step, so it takes no {}", option);
    if (!has_relay) refuse("{} needs spikehelm-relay, which is not installed with the engine alone", option);
    if (!listen) words.emplace_back("--no-listen");
  }
  if (bind_) words.insert(words.end(), {"--bind", *bind_});
  if (listen && !no_hints_) words.emplace_back("--hints");
  return words;
}

}  // namespace spikehelm::cli
