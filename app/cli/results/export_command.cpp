#include "app/cli/commands.h"
#include "engine/base/error.h"
#include "engine/output/results/exports.h"
#include "engine/output/results/positions.h"
#include "engine/output/results/text_output.h"
#include "engine/output/trace/exports.h"

namespace spikehelm::cli {
namespace {

struct Format {
  std::string name, summary;
  void (*write)(const results::ExportRequest&);
  bool takes_bin = false;
  bool is_trace = false;  // wanted most of a run that is slow or has crashed, so it needs no --partial
};

const std::vector<Format> kFormats = {
    {"csv", "spikes", results::export_csv},
    {"nest", "spikes as NEST's text files, in a folder", results::export_nest},
    {"rates", "CSV, by population and time bin", results::export_rates, true},
    {"psth", "CSV, rates around the onsets of trials", results::export_psth, true},
    {"voltages", "CSV", results::export_voltages},
    {"variables", "CSV, every recorded state variable", results::export_variables},
    {"weights", "CSV, the saved synapses", results::export_weights},
    {"positions", "CSV, of the neurons of spatial populations", results::export_positions},
    {"trace", "Chrome trace JSON, for Perfetto", trace::export_chrome, false, true},
    {"otf2", "the same trace as an OTF2 archive, in a folder", trace::export_otf2, false, true},
};

std::vector<std::string> format_names() {
  std::vector<std::string> names(kFormats.size());
  std::ranges::transform(kFormats, names.begin(), &Format::name);
  return names;
}

const Format& format_from(Text text) {
  const auto format = std::ranges::find(kFormats, to_lower(text), &Format::name);
  if (format == kFormats.end())
    refuse("unknown format {}; {}", in_quotes(text), suggest(text, format_names()));
  return *format;
}

std::string describe_formats() {
  std::vector<std::string> parts;
  parts.reserve(kFormats.size());
  for (const Format& format : kFormats) parts.push_back(fmt::format("{} ({})", format.name, format.summary));
  return join(parts);
}

}  // namespace

int export_command(Words words) {
  std::string folder;
  const Format* format = nullptr;
  bool partial = false;
  results::ExportRequest request;
  const Usage usage{
      "spikehelm export",
      "Writes a run's spikes, rates, state variables, weights or timeline in another format.",
      {text_option("DIR", "", "A run folder", folder),
       {"--format", "F", describe_formats(), [&](Text text) { format = &format_from(text); }, format_names()},
       {"--out", "PATH", "The file or folder to write (default: standard output)",
        [&](Text text) { request.out = text == "-" ? "" : text; }},
       number_option("--bin", "MS", "The width of the time bins of rates and psth (default 10)",
                     request.bin_ms, limits::kShortestStepMs, limits::kDurationMs),
       flag("--partial", "Takes what a killed or failed run has left", partial),
       flag("--force", "Replaces an existing file", request.force)}};
  if (!parse_arguments(usage, words)) return kExitDone;
  if (format == nullptr) refuse("--format is missing: {}", describe_formats());
  if (request.bin_ms && !format->takes_bin) refuse("--bin has no meaning for the format {}", format->name);

  request.run = format->is_trace ? results::open_run_or_program(folder) : results::open_run(folder);
  if (!request.run.report && !partial && !format->is_trace) {
    refuse("{}: this run has not finished: it has no {}. --partial exports what it has recorded", folder,
           kReportFile);
  }

  results::write_text([&] { format->write(request); });
  if (!request.run.has(kReportFile) && !partial)
    print_error(folder + ": this run has not finished, so the trace ends at its last whole frame");
  return kExitDone;
}

}  // namespace spikehelm::cli
