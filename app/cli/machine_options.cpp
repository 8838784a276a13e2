#include "app/cli/machine_options.h"

#include <nlohmann/json.hpp>

#include "engine/output/results/stored_run.h"
#include "engine/protocol/recording.h"

namespace spikehelm::cli {
namespace {

const char* source_of(const std::optional<double>& given, bool measured) {
  return given ? "given" : measured ? "ping-pong" : "assumed";
}

}  // namespace

void LinkOptions::add_to(std::vector<Option>& options) {
  const auto add = [&](const char* name, const char* value, const char* help, double per_unit,
                       double LinkCosts::*member, std::optional<double>& given) {
    options.push_back({name, value, fmt::format(fmt::runtime(help), LinkCosts().*member / per_unit),
                       [=, &given](const std::string& text) {
                         given = per_unit * number_from(text, kLeastLinkCosts.*member / per_unit,
                                                        kMostLinkCosts.*member / per_unit);
                       }});
  };
  add("--latency", "US", "Microseconds for each message (default: the run's last ping-pong, or {:g})", 1e-6,
      &LinkCosts::latency_s, latency_s);
  add("--hop-latency", "US", "Microseconds for each link on its way (default {:g})", 1e-6, &LinkCosts::hop_s,
      hop_s);
  add("--bandwidth", "GB/S", "Of a link (default: the run's last ping-pong, or {:g})", 1e9,
      &LinkCosts::bytes_per_s, bytes_per_s);
}

LinkCosts LinkOptions::costs() const {
  const LinkCosts otherwise = ping_pong.value_or(LinkCosts());
  return {latency_s.value_or(otherwise.latency_s), hop_s.value_or(otherwise.hop_s),
          bytes_per_s.value_or(otherwise.bytes_per_s)};
}

nlohmann::ordered_json LinkOptions::to_json() const {
  return {{"latency_s", costs().latency_s},
          {"latency_source", source_of(latency_s, ping_pong.has_value())},
          {"hop_latency_s", costs().hop_s},
          {"hop_latency_source", source_of(hop_s, false)},
          {"bandwidth_bytes_per_s", costs().bytes_per_s},
          {"bandwidth_source", source_of(bytes_per_s, ping_pong.has_value())}};
}

std::string LinkOptions::sentence() const {
  return fmt::format("Links: {:.4g} µs a message ({}), {:.4g} µs a hop ({}), {:.4g} GB/s ({}).",
                     1e6 * costs().latency_s, source_of(latency_s, ping_pong.has_value()),
                     1e6 * costs().hop_s, source_of(hop_s, false), costs().bytes_per_s / 1e9,
                     source_of(bytes_per_s, ping_pong.has_value()));
}

RecordedProfile profile_of(const std::filesystem::path& folder) {
  const results::StoredRun run = results::open_run(folder);
  return read_profile(run.folder / kRecordingFile, run.report ? run.report->warmup * run.report->dt_ms : 0);
}

}  // namespace spikehelm::cli
