#include <deque>

#include "engine/base/csv.h"
#include "engine/output/results/exports.h"
#include "engine/output/results/spike_reader.h"
#include "engine/output/results/stored_trials.h"
#include "engine/output/results/text_output.h"
#include "engine/protocol/psth.h"

namespace spikehelm::results {
namespace {

constexpr size_t kMostCells = size_t{1} << 24;  // bins times populations in memory, at 16 bytes each

using Counts = std::vector<uint64_t>;  // by population

// One set's histogram. A bin's spikes are the difference between the run's totals at its two edges.
class SetCounter {
 public:
  SetCounter(uint64_t number, const TrialSet& set, const TimeGrid& grid, Step bin_steps, Counts neurons,
             int64_t end)
      : number_(number),
        psth_({set.every_ms, grid.dt_ms(), static_cast<int64_t>(bin_steps)}, std::move(neurons)) {
    for (const double onset_ms : set.onsets_ms) {
      Trial trial{std::llround(onset_ms / grid.dt_ms())};
      if (trial.onset > end) break;
      while (trial.onset + psth_.bins().edge(trial.edge) < 0) ++trial.edge;  // the run had not begun
      wait(std::move(trial));
    }
  }

  uint64_t number() const { return number_; }
  const Psth& psth() const { return psth_; }
  bool is_done() const { return waiting_.empty(); }
  int64_t next_edge() const { return is_done() ? INT64_MAX : waiting_.begin()->first; }

  // `totals` has the spikes of all steps up to next_edge().
  void pass_edge(const Counts& totals) {
    Trial trial = std::move(waiting_.extract(waiting_.begin()).mapped());
    if (!trial.totals.empty()) {
      std::ranges::transform(totals, trial.totals, trial.totals.begin(), std::minus());
      psth_.add(trial.edge - 1, trial.totals);
    }
    trial.totals = totals;
    if (++trial.edge <= psth_.bins().size()) wait(std::move(trial));
  }

 private:
  struct Trial {
    int64_t onset = 0;
    size_t edge = 0;
    Counts totals;  // at the edge before; empty at the first
  };

  void wait(Trial trial) {
    const int64_t step = trial.onset + psth_.bins().edge(trial.edge);
    waiting_.emplace(step, std::move(trial));
  }

  uint64_t number_;
  Psth psth_;
  std::multimap<int64_t, Trial> waiting_;  // by the step of their next edge
};

// Takes spikes in order of time, and prints each set once it and those before it are over.
class PsthTable {
 public:
  PsthTable(const ExportRequest& request, const SpikeReader& reader, const TrialSets& sets, Step end)
      : out_(request.out, request.force), grid_(reader.grid()), end_(static_cast<int64_t>(end)) {
    const Step bin_steps = steps_in_bin(request, grid_, 1, "the run's step");
    Counts neurons;
    for (const NodeMap::Group& population : reader.nodes().groups()) {
      names_.push_back(csv_field(population.name));
      neurons.push_back(population.neurons);
    }
    totals_.resize(names_.size());
    for (const auto& [number, set] : sets) sets_.emplace_back(number, set, grid_, bin_steps, neurons, end_);
    out_.print("trial_set,population,start_ms,end_ms,rate_hz,sem_hz\n");
  }

  void count(Step step, size_t population) {
    if (static_cast<int64_t>(step) > next_edge_) pass_edges_until(static_cast<int64_t>(step) - 1);
    ++totals_[population];
  }

  void finish() {
    pass_edges_until(end_);
    for (const SetCounter& set : sets_) print(set);
    out_.commit();
  }

 private:
  void pass_edges_until(int64_t step) {
    next_edge_ = INT64_MAX;
    size_t bins = 0;
    for (SetCounter& set : sets_) {
      while (set.next_edge() <= step) {
        set.pass_edge(totals_);
        if ((bins + set.psth().filled()) * names_.size() > kMostCells) {
          refuse("--bin: trial set {} would take more than {} bins of all populations; choose a wider bin",
                 set.number(), format_count(kMostCells));
        }
      }
      bins += set.psth().filled();
      next_edge_ = std::min(next_edge_, set.next_edge());
    }
    for (; !sets_.empty() && sets_.front().is_done(); sets_.pop_front()) print(sets_.front());
  }

  double to_ms(int64_t steps) const { return steps < 0 ? -grid_.to_ms(-steps) : grid_.to_ms(steps); }

  void print(const SetCounter& set) {
    const Psth& psth = set.psth();
    const auto field = [](double value) { return std::isnan(value) ? "" : fmt::format("{}", value); };
    for (size_t population = 0; population < names_.size(); ++population) {
      for (size_t bin = 0; bin < psth.filled(); ++bin) {
        if (psth.trials(bin) == 0) continue;
        const Psth::Rate rate = psth.rate(bin, population);
        out_.print("{},{},{},{},{},{}\n", set.number(), names_[population], to_ms(psth.bins().edge(bin)),
                   to_ms(psth.bins().edge(bin + 1)), field(rate.mean_hz), field(rate.sem_hz));
      }
    }
  }

  TextOutput out_;
  TimeGrid grid_;
  int64_t end_, next_edge_ = 0;
  std::vector<std::string> names_;
  Counts totals_;
  std::deque<SetCounter> sets_;
};

// The end of a journal is known only when it has been read. It decides which trials were given, and those
// count in bins before their onset too.
Step end_of(const StoredRun& run) {
  if (run.has(kSpikeFile)) return SpikeReader(run).end();
  JournalReader journal(run.folder);
  while (journal.next()) {
  }
  return journal.end();
}

}  // namespace

void export_psth(const ExportRequest& request) {
  const TrialSets sets = read_trials(request.run);
  if (sets.empty()) {
    refuse("{}: this run has no trials; give some with a command such as 'trials 20 every=500 stimulate ...'",
           request.run.folder.string());
  }
  SpikeReader reader(request.run);
  const Step end = end_of(request.run);
  PsthTable table(request, reader, sets, end);
  // The journal of a live run may have grown meanwhile.
  for (auto spike = reader.next(); spike && spike->step <= end; spike = reader.next())
    table.count(spike->step, reader.nodes().parts()[spike->population].group);
  table.finish();
}

}  // namespace spikehelm::results
