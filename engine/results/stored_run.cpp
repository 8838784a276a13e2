#include "engine/results/stored_run.h"

#include <unistd.h>

#include <charconv>
#include <cstring>
#include <nlohmann/json.hpp>
#include <set>

#include "engine/base/files.h"
#include "engine/network/time_grid.h"
#include "engine/telemetry/recording.h"

namespace spikehelm::results {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr uint64_t kLargestReport = 256 << 20;
constexpr std::array kRunFiles = {kReportFile,    kSpikeFile,      kVoltageFile,
                                  kRecordingFile, kCommandLogFile, kJournalFile};

const Json& member(const Json& object, const char* key, bool (Json::*is_right)() const noexcept) {
  const auto found = object.find(key);
  if (found == object.end()) refuse("the report is damaged: '{}' is missing", key);
  if (!((*found).*is_right)()) refuse("the report is damaged: '{}' has the wrong type", key);
  return *found;
}

uint64_t whole(const Json& object, const char* key) { return member(object, key, &Json::is_number_unsigned); }
double real(const Json& object, const char* key) { return member(object, key, &Json::is_number); }
std::string words(const Json& object, const char* key) { return member(object, key, &Json::is_string); }
bool is_null(const Json& object, const char* key) { return !object.contains(key) || object[key].is_null(); }

std::optional<double> figure(const Json& object, const char* key) {
  return is_null(object, key) ? std::nullopt : std::optional(real(object, key));
}

Step steps(const Json& json, const char* key, double dt_ms) {
  const std::optional<Step> count = TimeGrid(dt_ms).step_at(real(json, key));
  if (!count) refuse("the report is damaged: '{}' is not a whole number of steps", key);
  return *count;
}

uint64_t digest_from(const std::string& text) {
  uint64_t digest = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), digest, 16);
  if (error != std::errc() || end != text.data() + text.size())
    refuse("the report is damaged: 'spike_digest' is {}", in_quotes(text));
  return digest;
}

StoredReport report_from(const Json& json) {
  if (!json.is_object()) refuse("the report is damaged: it is not a JSON object");
  if (const uint64_t format = whole(json, "format"); format != kFormat)
    refuse("the report has format {}, and this version of Spikehelm reads format {}", format, kFormat);
  StoredReport report{words(json, "model"), is_null(json, "state") ? "" : words(json, "state"),
                      real(json, "scale"),  real(json, "indegree_scale"),
                      whole(json, "seed"),  real(json, "dt_ms")};
  if (report.dt_ms < limits::kShortestStepMs || report.dt_ms > limits::kLongestStepMs)
    refuse("the report is damaged: 'dt_ms' is {}", report.dt_ms);
  report.warmup = steps(json, "warmup_ms", report.dt_ms);
  report.end = report.warmup + steps(json, "duration_ms", report.dt_ms);
  report.spikes = whole(json, "spikes");
  report.digest = digest_from(words(json, "spike_digest"));
  std::set<std::string> names;
  for (const Json& entry : member(json, "populations", &Json::is_array)) {
    report.populations.push_back({words(entry, "name"), whole(entry, "neurons"), whole(entry, "spikes"),
                                  figure(entry, "rate_hz"), figure(entry, "cv_isi"),
                                  figure(entry, "correlation")});
    if (const std::string& name = report.populations.back().name; !names.insert(name).second)
      refuse("the report is damaged: it has population {} twice", in_quotes(name));
  }
  return report;
}

}  // namespace

StoredReport parse_report(std::string_view text, const fs::path& path) try {
  return report_from(Json::parse(text, nullptr, false));
} catch (const InputError& error) {
  refuse("{}: {}", path.string(), error.what());
}

bool StoredRun::has(std::string_view file) const {
  std::error_code ignored;
  return fs::is_regular_file(folder / file, ignored);
}

bool StoredRun::owns(const fs::path& path) const {
  return std::ranges::any_of(kRunFiles, [&](std::string_view file) {
    std::error_code ignored;
    return fs::equivalent(path, folder / file, ignored);
  });
}

StoredRun open_run(const fs::path& path) {
  if (access(path.c_str(), R_OK) != 0) refuse("{}: {}", path.string(), to_lower(std::strerror(errno)));
  StoredRun run{path};
  if (std::ranges::count(kRunFiles, path.filename().string()) > 0 && !fs::is_directory(path))
    run.folder = path.has_parent_path() ? path.parent_path() : ".";
  if (std::ranges::none_of(kRunFiles, [&](std::string_view file) { return run.has(file); }))
    refuse("{}: this is not a run folder: it has no {}", path.string(), kReportFile);
  if (const fs::path report = run.folder / kReportFile; run.has(kReportFile))
    run.report = parse_report(read_file(report, kLargestReport), report);
  return run;
}

}  // namespace spikehelm::results
