#include "catalyst/wire/connection_file.h"

#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "catalyst/wire/host_names.h"
#include "catalyst/wire/protocol.h"
#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/protocol/recording.h"

namespace spikehelm {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr int kFormat = 1;
constexpr uint64_t kMaxFileBytes = 4096;
constexpr size_t kMaxWordBytes = 255;

// Also true when the system will not say, so that reading it reports the real cause.
bool may_exist(const fs::path& path) {
  std::error_code error;
  return fs::status(path, error).type() != fs::file_type::not_found;
}

void explain_absence(const fs::path& folder) {
  if (may_exist(folder / kReportFile)) fail("{}: the run has finished", folder.string());
  if (may_exist(folder / kRecordingFile)) {
    fail("{}: no engine listens here; it is gone, or it was started without --listen", folder.string());
  }
}

uint64_t number_in(const Json& json, const char* key, const fs::path& file, uint64_t highest) {
  const auto found = json.find(key);
  const uint64_t number = found != json.end() && found->is_number_unsigned() ? found->get<uint64_t>() : 0;
  if (number < 1 || number > highest) {
    refuse("{}: \"{}\" must be a whole number from 1 to {}", file.string(), key, highest);
  }
  return number;
}

std::string word_in(const Json& json, const char* key, const fs::path& file) {
  const auto found = json.find(key);
  std::string word = found != json.end() && found->is_string() ? found->get<std::string>() : "";
  if (word.empty() || word.size() > kMaxWordBytes ||
      !std::ranges::all_of(word, [](char c) { return c > ' ' && c <= '~'; })) {
    refuse("{}: \"{}\" must be a string of 1 to {} visible ASCII characters", file.string(), key,
           kMaxWordBytes);
  }
  return word;
}

fs::path file_in(const fs::path& folder) {
  const auto is_readable = [&](std::string_view name) { return eaccess((folder / name).c_str(), R_OK) == 0; };
  return folder / (!is_readable(kConnectionFile) && is_readable(kWatchFile) ? kWatchFile : kConnectionFile);
}

void write_with(const fs::path& file, const Connection& connection, Json json) {
  json.update({{"format", kFormat},
               {"host", connection.host},
               {"port", connection.port},
               {"token", connection.token},
               {"version", link_version()},
               {"node", node_name()}});
  write_file(file, json.dump(2) + "\n", 0600);
}

}  // namespace

void write_connection_file(const fs::path& file, const Connection& connection) {
  write_with(file, connection, {{"pid", getpid()}});
}

void write_watch_file(const fs::path& file, const Connection& connection) {
  write_with(file, connection, {{"role", "watch"}});
}

Connection read_connection(const fs::path& place) {
  std::error_code ignored;
  const bool is_folder = fs::is_directory(place, ignored);
  const fs::path file = is_folder ? file_in(place) : place;
  if ((file.filename() == kConnectionFile || file.filename() == kWatchFile) && !may_exist(file)) {
    explain_absence(file.has_parent_path() ? file.parent_path() : ".");
    if (is_folder) {
      refuse("{}: this folder has no {}; a run writes one when started with --listen", place.string(),
             kConnectionFile);
    }
  }
  return parse_connection(read_text_file(file, kMaxFileBytes), file);
}

Connection parse_connection(std::string_view text, const fs::path& file) {
  const Json json = Json::parse(text, nullptr, false);
  if (!json.is_object()) refuse("{}: this is not a connection file: it holds no JSON object", file.string());
  if (const uint64_t format = number_in(json, "format", file, UINT16_MAX); format != kFormat) {
    refuse("{}: the file has format {}, and this Spikehelm reads format {}", file.string(), format, kFormat);
  }
  Connection connection;
  connection.host = word_in(json, "host", file);
  connection.port = static_cast<uint16_t>(number_in(json, "port", file, UINT16_MAX));
  connection.token = word_in(json, "token", file);
  if (json.contains("node") && json["node"].is_string()) connection.node = json["node"];
  return connection;
}

}  // namespace spikehelm
