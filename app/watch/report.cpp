#include "app/watch/report.h"

#include <nlohmann/json.hpp>

#include "engine/base/knapsack.h"
#include "engine/base/text.h"

namespace spikehelm::watch {
namespace {

using Json = nlohmann::ordered_json;

constexpr size_t kMostSites = 100, kSitesInSummary = 3;

std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json sums_of(const CallSample& calls) {
  return {
      {"count", calls.count}, {"bytes", calls.bytes}, {"seconds", calls.seconds}, {"wait_s", calls.wait_s}};
}

void add_calls(const Collector& collector, Json& report) {
  const std::vector<Site>& sites = collector.program().sites;
  std::set<std::string> broken_down;
  for (const Site& site : sites) {
    if (site.is_broken_down) broken_down.insert(site.function);
  }
  report["calls"] = Json::object();
  for (const CallSample& calls : collector.totals().list_calls(sites, 0)) {
    report["calls"][calls.function] = sums_of(calls);
    report["calls"][calls.function]["broken_down"] = broken_down.contains(calls.function);
  }
  report["sites"] = Json::array();
  for (const CallSample& calls : collector.totals().list_calls(sites, kMostSites)) {
    if (calls.place.empty()) continue;
    report["sites"].push_back({{"function", calls.function}, {"place", calls.place}});
    report["sites"].back().update(sums_of(calls));
  }
}

Json list_phases(const Collector& collector) {
  Json phases = Json::object();
  for (const auto& [name, by_rank] : collector.totals().phases) {
    std::vector<double> useful_s(collector.run().ranks);
    double wall_s = 0;
    for (const auto& [rank, sample] : by_rank) {
      useful_s[rank] = sample.useful_s;
      wall_s = std::max(wall_s, sample.wall_s);
    }
    phases[name] = {{"wall_s", wall_s},
                    {"load_balance", efficiency(useful_s)},
                    {"slowest_rank", std::ranges::max_element(useful_s) - useful_s.begin()}};
  }
  return phases;
}

Json list_ranks(const Collector& collector) {
  const RunInfo& run = collector.run();
  Json list = Json::array();
  for (const SpanLoad::Rank& rank : collector.load().ranks) {
    list.push_back({{"node", run.nodes[run.node_of_rank[list.size()]].name},
                    {"useful_s", rank.useful_s},
                    {"wait_s", rank.wait_s},
                    {"transfer_s", rank.transfer_s},
                    {"caused_s", rank.caused_s},
                    {"queued_s", rank.queued_s},
                    {"stopped_s", rank.stopped_s},
                    {"asleep_s", rank.asleep_s}});
  }
  return list;
}

// A row on each line, as a matrix can have millions of cells.
std::string matrix_entry(const char* key, const Counts::Pairs& pairs, uint64_t Counts::Pair::*member,
                         uint32_t ranks) {
  std::vector<std::string> rows;
  auto next = pairs.begin();
  for (uint32_t sender = 0; sender < ranks; ++sender) {
    std::vector<uint64_t> row(ranks);
    for (; next != pairs.end() && next->first.first == sender; ++next)
      row[next->first.second] = next->second.*member;
    rows.push_back(dump(row, -1));
  }
  return fmt::format(",\n  \"{}\": [\n    {}\n  ]", key, join(rows, ",\n    "));
}

bool is_complete(const Collector& collector) {
  return std::ranges::all_of(collector.program().ranks, &RankLog::has_finalized);
}

}  // namespace

std::string report_json(const Collector& collector, const std::vector<std::string>& command,
                        int exit_status) {
  const Counts& totals = collector.totals();
  const uint32_t ranks = collector.run().ranks;
  Json report = {{"format", 1},
                 {"program", collector.run().model},
                 {"command", command},
                 {"exit_status", exit_status},
                 {"complete", is_complete(collector)},
                 {"notes", collector.notes()},
                 {"ranks", ranks},
                 {"wall_s", collector.load().wall_s}};
  Details details;
  describe(diagnose(collector.run(), collector.load()), collector.load(), details);
  report.update(Json::parse(details.to_json()));
  add_calls(collector, report);
  report["phases"] = list_phases(collector);
  report["dropped_calls"] = totals.dropped_calls;
  report["message_sizes"] = Json::array();
  for (size_t width = 0; width < totals.sizes.size(); ++width) {
    if (totals.sizes[width] > 0)
      report["message_sizes"].push_back(
          {{"from_bytes", (uint64_t{1} << width) / 2}, {"count", totals.sizes[width]}});
  }
  report["by_rank"] = list_ranks(collector);

  std::string text = dump(report, 2);
  text.resize(text.rfind('\n'));
  text += matrix_entry("sent_bytes", totals.traffic, &Counts::Pair::bytes, ranks);
  text += matrix_entry("sent_messages", totals.traffic, &Counts::Pair::messages, ranks);
  if (!totals.library_traffic.empty()) {
    text += matrix_entry("library_bytes", totals.library_traffic, &Counts::Pair::bytes, ranks);
    text += matrix_entry("library_messages", totals.library_traffic, &Counts::Pair::messages, ranks);
  }
  return text + "\n}\n";
}

std::string summarise(const Collector& collector) {
  const Diagnosis found = diagnose(collector.run(), collector.load());
  std::string text = fmt::format("{} ran for {:.2f} s on {}", collector.run().model, collector.load().wall_s,
                                 counted(collector.run().ranks, "rank"));
  if (!is_complete(collector)) text += ", not all of which reached MPI_Finalize";
  if (found.cause != Cause::unknown)
    text += ", at a parallel efficiency of " + percent(found.efficiency.parallel());
  text += ".\n  " + found.sentence;
  std::vector<CallSample> sites = collector.totals().list_calls(collector.program().sites, kMostSites);
  std::ranges::stable_sort(sites, std::greater(), &CallSample::seconds);
  const double all_s = collector.load().wall_s * collector.run().ranks;
  for (const CallSample& site : std::span(sites).first(std::min(sites.size(), kSitesInSummary))) {
    if (site.seconds > all_s / 100)
      text += fmt::format("\n  {:>4} of all time is in {} at {}", percent(site.seconds / all_s),
                          site.function, site.place);
  }
  return text;
}

}  // namespace spikehelm::watch
