#include "engine/output/run/run_recorder.h"

#include "engine/comm/shared_failure.h"
#include "engine/model/counts.h"
#include "engine/output/checkpoint/checkpoint_writer.h"
#include "engine/output/results/positions.h"
#include "engine/output/run/report.h"
#include "engine/output/run/weight_writer.h"
#include "engine/protocol/message.h"

namespace spikehelm {
namespace {

namespace fs = std::filesystem;

constexpr size_t kKeptByInterval = 2;  // so that a damaged one has one before it

}  // namespace

RunRecorder::RunRecorder(const Simulation& simulation, const RunOptions& options)
    : simulation_(simulation),
      options_(options),
      folder_(simulation.world(), options.out, simulation.network().model(), options.force,
              options.record_spikes, simulation.world().is_root() ? encode_message(simulation.info()) : "") {
  on_root(simulation.world(), [&] {
    results::write_positions(folder_.path(), simulation.network().model(), simulation.network().seed());
  });
  // With several ranks this reads the lists of synapses again, and their files may change later.
  if (simulation.world().size() > 1)
    on_root(simulation.world(), [&] { fingerprint_ = fingerprint(simulation.network().model()); });
}

void RunRecorder::continue_from(const SavedPast& past) {
  on_log_line(past.log);
  add_outcomes(past.outcomes);
}

void RunRecorder::add_outcomes(const std::vector<Outcome>& outcomes) {
  for (const Outcome& outcome : outcomes) {
    outcomes_.push_back(outcome);
    if (outcome.origin != kIntervalOrigin) past_.outcomes.push_back(outcome);
  }
}

void RunRecorder::on_log_line(const std::string& line) {
  folder_.log(line);
  if (!std::exchange(omit_next_line_, false)) past_.log += line;
}

void RunRecorder::on_activity(const RankActivity& activity) {
  folder_.write_steps(activity.end, activity.spikes, activity.potentials);
}

void RunRecorder::describe(SavedRun& run) {
  const Model& model = simulation_.network().model();
  if (std::exchange(revisions_, simulation_.revisions()) != simulation_.revisions()) fingerprint_.reset();
  if (!fingerprint_) fingerprint_ = fingerprint(model);
  const ModelOptions source = options_.saved_model ? ModelOptions{*options_.saved_model} : options_.model;
  run.format = kCheckpointFormat;
  run.version = SPIKEHELM_VERSION;
  run.model = absolute_model(source);
  if (source.data) run.data = fs::absolute(*source.data).string();
  run.state = source.state.value_or("");
  run.scale = source.scale;
  run.indegree_scale = source.indegree_scale;
  run.thalamus = source.thalamus;
  run.plastic = source.plastic;
  run.fingerprint = *fingerprint_;
  run.record_spikes = options_.record_spikes;
  run.record_potentials = recorded_count(model) > 0;
  run.recorded_voltages = options_.recorded_voltages;
  run.recorded_variables = options_.recorded_variables;
  run.record_weights = options_.record_weights;
  run.keeps_recorded = options_.kept_recorded.has_value();
  if (options_.kept_recorded) run.recorded = *options_.kept_recorded;
}

bool RunRecorder::on_checkpoint(Simulation& simulation, Job& job) {
  const Communicator& world = simulation.world();
  const Stopwatch stall;
  SavedRun run = simulation.save_run();  // a failure here is the run's, and must not pass for a refusal
  const fs::path name = checkpoint_name(run.step);
  const bool by_interval = job.outcome.origin == kIntervalOrigin;
  job.details.set("file", name.string());
  try {
    SavedPast past;
    on_root(world, [&] {
      omit_next_line_ = by_interval;
      describe(run);
      past = past_;
      Outcome& outcome = past.outcomes.emplace_back(job.outcome);
      outcome.time_ms = run.time_ms;
      outcome.applied = true;
      outcome.details = job.details.to_json();
      past.log += log_line(run.time_ms, outcome);
    });
    folder_.sync_journal();
    write_checkpoint(folder_.access(), folder_.path(), simulation, run, past);
    on_root(world, [&] {
      job.details.set("bytes", uint64_t{fs::file_size(folder_.path() / name)});
      prune(run.step, by_interval);
    });
  } catch (const SharedFailure& failure) {
    throw InputError(failure.what());
  }
  job.details.set("stall_s", stall.elapsed());
  return true;
}

// Only periodic checkpoints are removed, never one that a command or a signal asked for.
void RunRecorder::prune(Step now, bool by_interval) {
  std::erase(by_interval_, now);
  if (!by_interval) last_asked_ = now;
  if (last_asked_ != now) by_interval_.push_back(now);
  for (; by_interval_.size() > kKeptByInterval; by_interval_.pop_front()) {
    std::error_code ignored;
    fs::remove(folder_.path() / checkpoint_name(by_interval_.front()), ignored);
  }
}

void RunRecorder::on_rewind(const Rewind& rewind, Job& job) {
  const double fork_ms = rewind.branch.fork_ms;
  std::string report;
  on_root(simulation_.world(),
          [&] { report = report_json(rewind.abandoned, options_.model, outcomes_, fork_ms); });
  folder_.rewind(rewind, report,
                 [&](const fs::path& branch) { write_weights(folder_.access(), branch, simulation_); });
  job.details.set("folder", results::branch_name(rewind.number).string());

  for (std::vector<Outcome>* outcomes : {&outcomes_, &past_.outcomes})
    std::erase_if(*outcomes, [&](const Outcome& outcome) { return outcome.time_ms >= fork_ms; });
  past_.log = log_before(past_.log, fork_ms);
  std::erase_if(by_interval_, [&](Step step) { return step >= rewind.fork; });
  if (last_asked_ >= rewind.fork) last_asked_.reset();
}

void RunRecorder::on_construction(const ConstructionProgress& progress) {
  if (options_.listen) write_construction(folder_.path(), progress);
}

void RunRecorder::on_frame(const Frame& frame, const std::string& encoded) {
  if (!frame.repeated) add_outcomes(frame.outcomes);
  folder_.recording().append(frame.begin_ms, encoded);
}

void RunRecorder::finish(const Summary& summary) {
  std::string report;
  on_root(simulation_.world(), [&] { report = report_json(summary, options_.model, outcomes_); });
  folder_.finish(report, [&](const fs::path& folder) {
    // A run that is short of memory leaves the weights to the one that resumes it.
    const bool is_short = !simulation_.world().first_text(summary.shortage).empty();
    if (!is_short) write_weights(folder_.access(), folder, simulation_);
  });
}

}  // namespace spikehelm
