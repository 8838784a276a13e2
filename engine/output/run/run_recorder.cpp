#include "engine/output/run/run_recorder.h"

#include "engine/comm/shared_failure.h"
#include "engine/output/run/report.h"
#include "engine/protocol/message.h"

namespace spikehelm {

RunRecorder::RunRecorder(const Simulation& simulation, const RunOptions& options)
    : simulation_(simulation),
      options_(options),
      folder_(simulation.world(), options.out, simulation.network().model(), options.force,
              options.record_spikes, simulation.world().is_root() ? encode_message(simulation.info()) : ""),
      checkpointer_(simulation, options) {}

void RunRecorder::continue_from(SavedPast past) {
  folder_.log(past.log);
  outcomes_ = std::move(past.outcomes);
}

void RunRecorder::on_activity(const RankActivity& activity) {
  folder_.write_steps(activity.end, activity.spikes, activity.potentials);
}

bool RunRecorder::on_checkpoint(Simulation& simulation, Job& job) {
  checkpointer_.save(simulation, job, folder_, outcomes_);
  return true;
}

void RunRecorder::on_construction(const ConstructionProgress& progress) {
  if (options_.listen) write_construction(folder_.path(), progress);
}

void RunRecorder::on_frame(const Frame& frame, const std::string& encoded) {
  outcomes_.insert(outcomes_.end(), frame.outcomes.begin(), frame.outcomes.end());
  folder_.record(encoded);
}

void RunRecorder::finish(const Summary& summary) {
  std::string report;
  on_root(simulation_.world(), [&] { report = report_json(summary, options_.model, outcomes_); });
  folder_.finish(report);
}

}  // namespace spikehelm
