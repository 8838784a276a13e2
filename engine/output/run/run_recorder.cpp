#include "engine/output/run/run_recorder.h"

#include "engine/comm/shared_failure.h"
#include "engine/model/counts.h"
#include "engine/output/run/report.h"
#include "engine/protocol/message.h"

namespace spikehelm {

RunRecorder::RunRecorder(const Simulation& simulation, const RunOptions& options)
    : simulation_(simulation), options_(options), checkpointer_(options) {
  on_root(simulation.world(), [&] {
    folder_.emplace(options.out, simulation.network().model(), options.force, options.record_spikes);
    folder_->record(encode_message(simulation.info()));
  });
}

void RunRecorder::continue_from(SavedPast past) {
  folder_->log(past.log);
  outcomes_ = std::move(past.outcomes);
}

void RunRecorder::on_activity(const RankActivity& activity) {
  const size_t columns = recorded_count(simulation_.network().model());
  if (!options_.record_spikes && columns == 0) return;
  const Communicator& world = simulation_.world();
  std::vector<RecordedSpike> spikes = world.gather(activity.spikes);
  std::ranges::sort(spikes, {},
                    [](const RecordedSpike& s) { return std::tuple(s.step, s.population, s.neuron); });
  std::vector<float> potentials((activity.end - activity.begin) * columns);
  for (const Potential& each : world.gather(activity.potentials))
    potentials[(each.step - activity.begin - 1) * columns + each.column] = each.mv;
  if (folder_) folder_->write_steps(activity.end, spikes, potentials);
}

bool RunRecorder::on_checkpoint(Simulation& simulation, Job& job) {
  checkpointer_.save(simulation, job, folder(), outcomes_);
  return true;
}

void RunRecorder::on_construction(const ConstructionProgress& progress) {
  if (options_.listen) write_construction(folder_->path(), progress);
}

void RunRecorder::on_frame(const Frame& frame, const std::string& encoded) {
  outcomes_.insert(outcomes_.end(), frame.outcomes.begin(), frame.outcomes.end());
  folder_->record(encoded);
}

void RunRecorder::finish(const Summary& summary) {
  on_root(simulation_.world(), [&] { folder_->finish(report_json(summary, options_.model, outcomes_)); });
}

}  // namespace spikehelm
