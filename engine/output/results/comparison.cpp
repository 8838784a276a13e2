#include "engine/output/results/comparison.h"

#include <fmt/format.h>

#include <limits>
#include <map>

#include "engine/output/results/spike_reader.h"

namespace spikehelm::results {
namespace {

// Numbers the node populations of both runs: A's in order, then those of B alone.
using GroupNumbers = std::map<std::string, uint32_t>;

// Gives a run's spikes for one time after another, as sorted keys that mean the same in both runs.
class SpikesByTime {
 public:
  using Key = std::pair<uint32_t, uint64_t>;  // one of the GroupNumbers, and a node id

  // `nodes` has a part for each of the reader's populations.
  SpikesByTime(SpikeReader& reader, const NodeMap& nodes, GroupNumbers& numbers)
      : reader_(reader), next_(reader.next()) {
    std::map<std::string_view, std::pair<uint32_t, const NodeMap::Part*>> by_name;
    for (const NodeMap::Part& part : nodes.parts()) {
      const auto group = numbers.try_emplace(nodes.groups()[part.group].name, numbers.size()).first;
      by_name[part.name] = {group->second, &part};
    }
    for (const NodeMap::Part& part : reader.nodes().parts()) parts_.push_back(by_name.at(part.name));
  }

  double next_ms() const {
    return next_ ? reader_.grid().to_ms(next_->step) : std::numeric_limits<double>::infinity();
  }

  const std::vector<Key>& take(double ms) {
    keys_.clear();
    for (; next_ms() == ms; next_ = reader_.next()) {
      const auto& [group, part] = parts_[next_->population];
      keys_.emplace_back(group, part->id_of(next_->neuron));
    }
    if (!std::ranges::is_sorted(keys_)) std::ranges::sort(keys_);
    return keys_;
  }

  // Only the end of a file shows whether it is intact, and damage must not pass for a difference.
  void check_rest() {
    while (next_) next_ = reader_.next();
  }

 private:
  SpikeReader& reader_;
  std::optional<RecordedSpike> next_;
  std::vector<std::pair<uint32_t, const NodeMap::Part*>> parts_;
  std::vector<Key> keys_;
};

std::optional<RunComparison::FirstDifference> find_difference(SpikesByTime& a, SpikesByTime& b,
                                                              const GroupNumbers& numbers, double end_ms) {
  for (;;) {
    const double ms = std::min(a.next_ms(), b.next_ms());
    if (ms > end_ms) return std::nullopt;
    const std::vector<SpikesByTime::Key>& of_a = a.take(ms);
    const std::vector<SpikesByTime::Key>& of_b = b.take(ms);
    const auto [at_a, at_b] = std::ranges::mismatch(of_a, of_b);
    if (at_a == of_a.end() && at_b == of_b.end()) continue;
    const bool in_a = at_b == of_b.end() || (at_a != of_a.end() && *at_a < *at_b);
    const auto [group, id] = in_a ? *at_a : *at_b;
    return {{ms, std::ranges::find(numbers, group, &GroupNumbers::value_type::second)->first, id, in_a}};
  }
}

// A file of format 1 does not know the user's ids, so it takes those of another run of its populations.
const NodeMap& nodes_for(const SpikeReader& own, const SpikeReader& other, bool same_populations) {
  return (!own.knows_node_ids() && same_populations ? other : own).nodes();
}

std::vector<RunComparison::Pair> pair_populations(const StoredReport& a, const StoredReport& b) {
  std::vector<RunComparison::Pair> pairs;
  std::map<std::string_view, size_t> places;
  for (const PopulationSummary& population : a.populations) {
    places[population.name] = pairs.size();
    pairs.push_back({population, std::nullopt});
  }
  for (const PopulationSummary& population : b.populations) {
    const auto found = places.find(population.name);
    (found == places.end() ? pairs.emplace_back() : pairs[found->second]).b = population;
  }
  return pairs;
}

std::vector<RunComparison::Setting> differing_settings(const StoredReport& a, const StoredReport& b) {
  std::vector<RunComparison::Setting> settings;
  const auto add = [&](const char* key, const auto& of_a, const auto& of_b) {
    if (of_a != of_b) settings.push_back({key, fmt::to_string(of_a), fmt::to_string(of_b)});
  };
  const TimeGrid grid_a(a.dt_ms), grid_b(b.dt_ms);
  add("model", a.model, b.model);
  add("scale", a.scale, b.scale);
  add("indegree_scale", a.indegree_scale, b.indegree_scale);
  add("state", a.state, b.state);
  add("thalamus", a.thalamus, b.thalamus);
  add("plastic", a.plastic, b.plastic);
  add("seed", a.seed, b.seed);
  add("dt_ms", a.dt_ms, b.dt_ms);
  add("warmup_ms", grid_a.to_ms(a.warmup), grid_b.to_ms(b.warmup));
  add("duration_ms", grid_a.to_ms(a.end - a.warmup), grid_b.to_ms(b.end - b.warmup));
  return settings;
}

// A digest is made of steps and of neurons' places in the model, so these must mean the same in both.
bool same_by_digest(const StoredReport& a, const StoredReport& b) {
  return a.dt_ms == b.dt_ms && a.end == b.end && a.spikes == b.spikes && a.digest == b.digest &&
         std::ranges::equal(a.populations, b.populations, {}, &PopulationSummary::name,
                            &PopulationSummary::name);
}

// An unfinished run has no report, so its spikes are counted. Its settings and statistics stay unknown.
RunComparison::Side side_of(const StoredRun& run, bool partial) {
  if (run.report) return {run.folder.string(), *run.report};
  if (!partial) {
    refuse("{}: this run has not finished: it has no {}. --partial compares what it has recorded",
           run.folder.string(), kReportFile);
  }
  SpikeReader reader(run);
  StoredReport report{.dt_ms = reader.grid().dt_ms()};
  for (const NodeMap::Part& part : reader.nodes().parts())
    report.populations.push_back({part.name, part.size});
  for (; const std::optional<RecordedSpike> spike = reader.next(); ++report.spikes)
    report.digest += reader.nodes().hash(*spike);
  report.end = reader.end();
  return {run.folder.string(), report};
}

}  // namespace

double RunComparison::Side::end_ms() const { return TimeGrid(report.dt_ms).to_ms(report.end); }

RunComparison compare(const StoredRun& a, const StoredRun& b, bool partial) {
  using Verdict = RunComparison::Verdict;
  RunComparison both{side_of(a, partial), side_of(b, partial)};
  if (a.report && b.report) both.settings = differing_settings(both.a.report, both.b.report);
  both.populations = pair_populations(both.a.report, both.b.report);
  both.same_populations = std::ranges::all_of(both.populations, [](const RunComparison::Pair& pair) {
    return pair.a && pair.b && pair.a->neurons == pair.b->neurons;
  });
  both.by_spikes = SpikeReader::can_read(a) && SpikeReader::can_read(b);
  if (!both.by_spikes) {
    if (both.same_populations && same_by_digest(both.a.report, both.b.report))
      both.verdict = Verdict::identical;
    return both;
  }
  SpikeReader reader_a(a), reader_b(b);
  GroupNumbers numbers;
  SpikesByTime of_a(reader_a, nodes_for(reader_a, reader_b, both.same_populations), numbers);
  SpikesByTime of_b(reader_b, nodes_for(reader_b, reader_a, both.same_populations), numbers);
  both.first_difference = find_difference(of_a, of_b, numbers, std::min(both.a.end_ms(), both.b.end_ms()));
  of_a.check_rest();
  of_b.check_rest();
  if (both.same_populations && !both.first_difference)
    both.verdict = both.a.end_ms() == both.b.end_ms() ? Verdict::identical : Verdict::same_while_both_last;
  return both;
}

}  // namespace spikehelm::results
