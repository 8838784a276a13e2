#include <nlohmann/json.hpp>

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/output/results/comparison.h"

namespace spikehelm::results {
namespace {

using Json = nlohmann::ordered_json;
using Figure = std::optional<double>;
using Row = std::vector<std::string>;
using Verdict = RunComparison::Verdict;

struct Statistic {
  const char *key, *heading;
  Figure PopulationSummary::*member;
  int decimals;
};

constexpr std::array kStatistics = {Statistic{"rate_hz", "rate", &PopulationSummary::rate_hz, 3},
                                    Statistic{"cv_isi", "CV", &PopulationSummary::cv_isi, 3},
                                    Statistic{"correlation", "corr.", &PopulationSummary::correlation, 4}};

// The figure of A, that of B, and their difference.
std::array<Figure, 3> figures_of(const RunComparison::Pair& pair, const Statistic& statistic) {
  const Figure a = pair.a ? (*pair.a).*statistic.member : std::nullopt;
  const Figure b = pair.b ? (*pair.b).*statistic.member : std::nullopt;
  return {a, b, a && b ? Figure(*b - *a) : std::nullopt};
}

// A stored report could hold anything, and a terminal obeys control characters.
std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < 0x20 || c == 0x7F; }, '?');
  return text;
}

size_t characters(const std::string& utf8) {
  return std::ranges::count_if(utf8, [](unsigned char c) { return (c & 0xC0) != 0x80; });
}

// The first column is aligned to the left, and the others to the right.
std::string tabulate(const std::vector<Row>& rows) {
  std::vector<size_t> widths(rows[0].size());
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], characters(row[i]));
  }
  std::string text;
  for (const Row& row : rows) {
    text += fmt::format("{:<{}}", printable(row[0]), widths[0]);
    for (size_t i = 1; i < row.size(); ++i) text += fmt::format("{:>{}}", printable(row[i]), 2 + widths[i]);
    text += '\n';
  }
  return text;
}

std::string verdict_text(const RunComparison& both) {
  const double end_a = both.a.end_ms(), end_b = both.b.end_ms();
  if (both.verdict == Verdict::identical) {
    return both.by_spikes ? "The runs are identical, spike for spike."
                          : "The runs are identical, by the digests in their reports.";
  }
  if (both.verdict == Verdict::same_while_both_last) {
    return fmt::format(
        "The runs differ in length: they agree spike for spike up to {} ms, and {} goes on to {} ms.",
        std::min(end_a, end_b), end_a > end_b ? "A" : "B", std::max(end_a, end_b));
  }
  std::string text =
      both.same_populations ? "The runs differ." : "The runs differ, and so do their populations.";
  if (const auto& first = both.first_difference) {
    text += fmt::format("\nFirst difference: at {} ms, neuron {} of {} fires in {} only.", first->time_ms,
                        first->node_id, in_quotes(first->population), first->in_a ? "A" : "B");
  } else if (both.by_spikes) {
    text += fmt::format("\nTheir spikes agree up to {} ms, which is all the time that both cover.",
                        std::min(end_a, end_b));
  } else {
    text += fmt::format("\n{} cannot be told without {} in both.",
                        end_a == end_b ? "Where they first differ" : "Whether they agree while both last",
                        kSpikeFile);
  }
  return text;
}

std::string statistics_text(const RunComparison& both) {
  std::vector<Row> rows = {{"population", "neurons"}};
  for (const Statistic& statistic : kStatistics)
    rows[0].insert(rows[0].end(), {fmt::format("{} A", statistic.heading), "B", "B-A"});
  for (const RunComparison::Pair& pair : both.populations) {
    const std::string size_a = pair.a ? format_count(pair.a->neurons) : "-";
    const std::string size_b = pair.b ? format_count(pair.b->neurons) : "-";
    Row& row = rows.emplace_back(
        Row{pair.name(), size_a == size_b ? size_a : fmt::format("{} / {}", size_a, size_b)});
    for (const Statistic& statistic : kStatistics) {
      const auto [a, b, difference] = figures_of(pair, statistic);
      for (const Figure& figure : {a, b})
        row.push_back(figure ? fmt::format("{:.{}f}", *figure, statistic.decimals) : "-");
      row.push_back(difference ? fmt::format("{:+.{}f}", *difference, statistic.decimals) : "-");
    }
  }
  return tabulate(rows) +
         "Rates are in spikes/s. All figures leave out the warm-up; - is undefined or absent.\n";
}

Json or_null(const Figure& figure) { return figure ? Json(*figure) : Json(); }

Json side_json(const RunComparison::Side& side) {
  return {{"folder", side.folder},
          {"model", side.report.model},
          {"end_ms", side.end_ms()},
          {"spikes", side.report.spikes},
          {"spike_digest", format_digest(side.report.digest)}};
}

Json pair_json(const RunComparison::Pair& pair) {
  Json json = {{"name", pair.name()}};
  json["neurons"]["a"] = pair.a ? Json(pair.a->neurons) : Json();
  json["neurons"]["b"] = pair.b ? Json(pair.b->neurons) : Json();
  for (const Statistic& statistic : kStatistics) {
    const auto [a, b, difference] = figures_of(pair, statistic);
    json[statistic.key] = {{"a", or_null(a)}, {"b", or_null(b)}, {"difference", or_null(difference)}};
  }
  return json;
}

}  // namespace

std::string to_text(const RunComparison& comparison) {
  std::string text = verdict_text(comparison) + "\n\n";
  for (const auto& [letter, side] : {std::pair('A', &comparison.a), std::pair('B', &comparison.b)}) {
    text +=
        fmt::format("{}: {} ({} ms, spikes {}, digest {})\n", letter, printable(side->folder), side->end_ms(),
                    format_count(side->report.spikes), format_digest(side->report.digest));
  }
  if (!comparison.settings.empty()) {
    std::vector<Row> rows = {{"setting", "A", "B"}};
    for (const auto& [key, a, b] : comparison.settings) rows.push_back({key, a, b});
    text += "\n" + tabulate(rows);
  }
  if (comparison.verdict != Verdict::identical) text += "\n" + statistics_text(comparison);
  return text;
}

std::string to_json(const RunComparison& comparison) {
  constexpr std::array kVerdicts = {"identical", "same_while_both_last", "different"};
  Json json = {{"format", 1},
               {"identical", comparison.verdict == Verdict::identical},
               {"verdict", kVerdicts.at(static_cast<size_t>(comparison.verdict))},
               {"compared", comparison.by_spikes ? "spikes" : "reports"},
               {"same_populations", comparison.same_populations},
               {"a", side_json(comparison.a)},
               {"b", side_json(comparison.b)},
               {"first_difference", Json()},
               {"settings", Json::object()},
               {"populations", Json::array()}};
  if (const auto& first = comparison.first_difference) {
    json["first_difference"] = {{"time_ms", first->time_ms},
                                {"population", first->population},
                                {"node_id", first->node_id},
                                {"only_in", first->in_a ? "a" : "b"}};
  }
  for (const auto& [key, a, b] : comparison.settings) json["settings"][key] = {{"a", a}, {"b", b}};
  for (const RunComparison::Pair& pair : comparison.populations)
    json["populations"].push_back(pair_json(pair));
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace spikehelm::results
