// Run folders with chosen names and spikes, written by the product's own RunFolder.
#pragma once

#include "engine/base/hash.h"
#include "engine/model/counts.h"
#include "engine/output/results/spike_reader.h"
#include "engine/output/run/report.h"
#include "engine/output/run/run_folder.h"
#include "tests/support/program.h"

namespace spikehelm::test {

using Spikes = std::vector<RecordedSpike>;

inline Model model_of(const std::vector<std::string>& names, uint32_t size = 10, double dt_ms = 0.1) {
  Model model{"made", "", dt_ms};
  for (const std::string& name : names) model.populations.push_back({name, size});
  return model;
}

inline uint64_t digest_of(const Spikes& spikes, const std::vector<PopulationSummary>& populations) {
  std::vector<uint64_t> firsts = {0};
  for (const PopulationSummary& population : populations)
    firsts.push_back(firsts.back() + population.neurons);
  uint64_t digest = 0;
  for (const RecordedSpike& spike : spikes)
    digest += hash_words(spike.step, firsts[spike.population] + spike.neuron);
  return digest;
}

inline std::string report_of(const Model& model, const Spikes& spikes, Step end) {
  Summary report;
  report.run.model = model.name;
  report.run.dt_ms = model.dt_ms;
  for (const Population& population : model.populations)
    report.totals.populations.push_back({population.name, population.size});
  report.totals.duration_ms = static_cast<double>(end) * model.dt_ms;
  report.totals.ranks.resize(1);
  report.backends = {"cpu"};
  report.devices = {""};
  report.peaks = {0};
  report.totals.spikes = spikes.size();
  report.totals.digest = digest_of(spikes, report.totals.populations);
  return report_json(report, {}, {});
}

// A RunFolder of one rank, without MPI.
class MadeFolder {
 public:
  MadeFolder(const QString& path, const Model& model, bool record_spikes)
      : columns_(recorded_count(model)),
        folder_(alone_, path.toStdString(), model, true, record_spikes, "") {}

  // `table` has a row of potentials for each step since the last call.
  void write_steps(Step end, const Spikes& spikes, std::span<const float> table = {}) {
    std::vector<Potential> potentials;
    potentials.reserve(table.size());
    for (size_t i = 0; i < table.size(); ++i)
      potentials.push_back({end_ + 1 + i / columns_, static_cast<uint32_t>(i % columns_), table[i]});
    folder_.write_steps(end_ = end, spikes, potentials);
  }
  void finish(const std::string& report) { folder_.finish(report); }

 private:
  const Communicator alone_{MPI_COMM_SELF};
  size_t columns_;
  Step end_ = 0;
  RunFolder folder_;
};

inline QString make_folder(const QString& path, const Model& model, const Spikes& spikes, Step end) {
  MadeFolder folder(path, model, true);
  folder.write_steps(end, spikes);
  folder.finish(report_of(model, spikes, end));
  return path;
}

inline Spikes read_spikes(const QString& folder) {
  results::SpikeReader reader(results::open_run(folder.toStdString()));
  Spikes spikes;
  while (const std::optional<RecordedSpike> spike = reader.next()) spikes.push_back(*spike);
  return spikes;
}

inline bool same(const Spikes& a, const Spikes& b) {
  return std::ranges::equal(a, b, [](const RecordedSpike& x, const RecordedSpike& y) {
    return x.step == y.step && x.population == y.population && x.neuron == y.neuron;
  });
}

}  // namespace spikehelm::test
