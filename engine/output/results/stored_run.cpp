#include "engine/output/results/stored_run.h"

#include <unistd.h>

#include <bit>
#include <charconv>
#include <cstring>
#include <nlohmann/json.hpp>
#include <set>

#include "engine/base/files.h"
#include "engine/network/time_grid.h"
#include "engine/output/results/branch.h"
#include "engine/output/results/node_map.h"
#include "engine/protocol/recording.h"

namespace spikehelm::results {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr std::array kStoredFiles = {kReportFile,     kSpikeFile,   kVoltageFile, kRecordingFile,
                                     kCommandLogFile, kJournalFile, kWeightFile};

// nlohmann's own messages do not name the key, and it would turn a negative number into a huge one.
template <class T>
T field(const Json& object, const char* key) try {
  if (std::is_unsigned_v<T> && !std::is_same_v<T, bool> && !object.at(key).is_number_unsigned())
    refuse("the report is damaged: '{}' is not a whole number", key);
  return object.at(key).get<T>();
} catch (const Json::exception&) {
  refuse("the report is damaged: '{}' is missing or has the wrong type", key);
}

template <class T>
std::optional<T> nullable(const Json& object, const char* key) {
  return object.contains(key) && !object[key].is_null() ? std::optional(field<T>(object, key)) : std::nullopt;
}

Step steps(const Json& json, const char* key, double dt_ms) {
  const std::optional<Step> count = TimeGrid(dt_ms).step_at(field<double>(json, key));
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
  if (const uint64_t format = field<uint64_t>(json, "format"); format != kReportFormat)
    refuse("the report has format {}, and this version of Spikehelm reads format {}", format, kReportFormat);
  StoredReport report{field<std::string>(json, "model"), nullable<std::string>(json, "state").value_or(""),
                      field<double>(json, "scale"),      field<double>(json, "indegree_scale"),
                      field<uint64_t>(json, "seed"),     field<double>(json, "dt_ms")};
  if (report.dt_ms < limits::kShortestStepMs || report.dt_ms > limits::kLongestStepMs)
    refuse("the report is damaged: 'dt_ms' is {}", report.dt_ms);
  report.warmup = steps(json, "warmup_ms", report.dt_ms);
  report.end = report.warmup + steps(json, "duration_ms", report.dt_ms);
  report.spikes = field<uint64_t>(json, "spikes");
  report.digest = digest_from(field<std::string>(json, "spike_digest"));
  report.thalamus = nullable<bool>(json, "thalamus").value_or(false);
  report.plastic = nullable<bool>(json, "plastic").value_or(false);
  std::set<std::string> names;
  for (const Json& entry : field<Json::array_t>(json, "populations")) {
    report.populations.push_back({field<std::string>(entry, "name"), field<uint64_t>(entry, "neurons"),
                                  field<uint64_t>(entry, "spikes"), nullable<double>(entry, "rate_hz"),
                                  nullable<double>(entry, "cv_isi"), nullable<double>(entry, "correlation")});
    if (const std::string& name = report.populations.back().name; !names.insert(name).second)
      refuse("the report is damaged: it has population {} twice", in_quotes(name));
    report.node_populations.push_back(
        nullable<std::string>(entry, "node_population").value_or(report.populations.back().name));
  }
  return report;
}

// It covers only the values that we read back, so users may indent a report or add keys to it.
std::string checksum_of(const StoredReport& report) {
  const auto bits = [](std::optional<double> figure) {
    return figure ? std::bit_cast<uint64_t>(*figure + 0.0) : 1;  // JSON tools may drop the sign of a zero
  };
  uint64_t sum = hash_words(hash_bytes(report.model), hash_bytes(report.state), bits(report.scale),
                            bits(report.indegree_scale), report.seed, bits(report.dt_ms), report.warmup,
                            report.end, report.spikes, report.digest);
  if (report.thalamus) sum = hash_words(sum, 1);  // stored checksums lack these two
  if (report.plastic) sum = hash_words(sum, 2);
  for (size_t p = 0; p < report.populations.size(); ++p) {
    const PopulationSummary& each = report.populations[p];
    sum = hash_words(sum, hash_bytes(each.name), hash_bytes(report.node_populations[p]), each.neurons,
                     each.spikes, bits(each.rate_hz), bits(each.cv_isi), bits(each.correlation));
  }
  return format_digest(sum);
}

// A damaged recording is for its readers to report.
bool is_of_program(const StoredRun& run) try {
  return run.has(kRecordingFile) && !run.has(kCommandLogFile) &&
         RecordingReader(run.folder / kRecordingFile).run().is_program;
} catch (const InputError&) {
  return false;
}

}  // namespace

StoredReport parse_report(std::string_view text, const fs::path& path) try {
  const Json json = Json::parse(text, nullptr, false);
  StoredReport report = report_from(json);
  if (json.contains("checksum") && json["checksum"] != checksum_of(report))
    refuse(
        "the report is damaged: its values do not give its 'checksum'; remove that key if you edited them");
  return report;
} catch (const InputError& error) {
  refuse("{}: {}", path.string(), error.what());
}

std::string complete_report(std::string_view text, const NodeMap& nodes) {
  Json json = Json::parse(text);
  for (const NodeMap::Part& part : nodes.parts()) {
    if (const std::string& name = nodes.groups()[part.group].name; name != part.name)
      json.at("populations").at(part.order)["node_population"] = name;
  }
  json["checksum"] = checksum_of(report_from(json));
  return json.dump(2) + "\n";
}

bool StoredRun::has(std::string_view file) const {
  std::error_code ignored;
  return fs::is_regular_file(folder / file, ignored);
}

StoredRun open_run(const fs::path& path) {
  StoredRun run = open_run_or_program(path);
  if (run.is_program)
    refuse("{}: this is a watched program, which has no neurons; view, diagnose or export it as a trace",
           run.folder.string());
  return run;
}

StoredRun open_run_or_program(const fs::path& path) {
  if (access(path.c_str(), R_OK) != 0) refuse("{}: {}", path.string(), to_lower(std::strerror(errno)));
  StoredRun run{path};
  if (std::ranges::count(kStoredFiles, path.filename().string()) > 0 && !fs::is_directory(path))
    run.folder = path.has_parent_path() ? path.parent_path() : ".";
  if (std::ranges::none_of(kStoredFiles, [&](std::string_view file) { return run.has(file); }))
    refuse("{}: this is not a run folder: it has no {}", path.string(), kReportFile);
  await_branch(run.folder);
  run.is_program = is_of_program(run);
  if (const fs::path report = run.folder / kReportFile; run.has(kReportFile) && !run.is_program)
    run.report = parse_report(read_file(report, kLargestReport), report);
  return run;
}

}  // namespace spikehelm::results
