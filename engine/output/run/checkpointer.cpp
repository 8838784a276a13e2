#include "engine/output/run/checkpointer.h"

#include "engine/comm/shared_failure.h"
#include "engine/model/counts.h"
#include "engine/output/checkpoint/checkpoint_writer.h"
#include "engine/output/checkpoint/fingerprint.h"

namespace spikehelm {
namespace {

namespace fs = std::filesystem;

constexpr size_t kKeptByInterval = 2;  // so that a damaged one has one before it

// A resumed run may start in another working directory.
std::string absolute_if_file(const std::string& model) {
  return fs::path(model).has_extension() ? fs::absolute(model).string() : model;
}

}  // namespace

Checkpointer::Checkpointer(const Simulation& simulation, const RunOptions& options) : options_(options) {
  // With several ranks this reads the lists of synapses again, and their files may change later.
  if (simulation.world().size() > 1)
    on_root(simulation.world(), [&] { fingerprint_ = fingerprint(simulation.network().model()); });
}

void Checkpointer::describe(SavedRun& run, const Model& model) {
  if (!fingerprint_) fingerprint_ = fingerprint(model);
  run.format = kCheckpointFormat;
  run.version = SPIKEHELM_VERSION;
  run.model = absolute_if_file(options_.model.model);
  if (options_.model.data) run.data = fs::absolute(*options_.model.data).string();
  run.state = options_.model.state.value_or("");
  run.scale = options_.model.scale;
  run.indegree_scale = options_.model.indegree_scale;
  run.fingerprint = *fingerprint_;
  run.record_spikes = options_.record_spikes;
  run.record_potentials = recorded_count(model) > 0;
  run.recorded_voltages = options_.recorded_voltages;
  run.keeps_recorded = options_.kept_recorded.has_value();
  if (options_.kept_recorded) run.recorded = *options_.kept_recorded;
}

void Checkpointer::update_past(const RunFolder& folder, const std::vector<Outcome>& outcomes) {
  std::string_view lines = std::string_view(folder.logged()).substr(log_bytes_seen_);
  log_bytes_seen_ += lines.size();
  if (last_by_interval_)
    lines.remove_prefix(lines.find('\n') + 1);  // it was logged right after it was written
  past_.log += lines;
  for (; outcomes_seen_ < outcomes.size(); ++outcomes_seen_) {
    if (outcomes[outcomes_seen_].origin != kIntervalOrigin)
      past_.outcomes.push_back(outcomes[outcomes_seen_]);
  }
}

void Checkpointer::save(Simulation& simulation, Job& job, RunFolder& folder,
                        const std::vector<Outcome>& outcomes) {
  const Communicator& world = simulation.world();
  const Stopwatch stall;
  SavedRun run = simulation.save_run();  // a failure here is the run's, and must not pass for a refusal
  const fs::path name = checkpoint_name(run.step);
  const bool by_interval = job.outcome.origin == kIntervalOrigin;
  job.details.set("file", name.string());
  try {
    SavedPast past;
    on_root(world, [&] {
      update_past(folder, outcomes);
      last_by_interval_ = by_interval;
      describe(run, simulation.network().model());
      past = past_;
      Outcome& outcome = past.outcomes.emplace_back(job.outcome);
      outcome.time_ms = run.time_ms;
      outcome.applied = true;
      outcome.details = job.details.to_json();
      past.log += log_line(run.time_ms, outcome);
    });
    folder.sync_journal();
    write_checkpoint(folder.access(), folder.path(), simulation, run, past);
    on_root(world, [&] {
      job.details.set("bytes", uint64_t{fs::file_size(folder.path() / name)});
      prune(folder.path(), run.step, by_interval);
    });
  } catch (const SharedFailure& failure) {
    throw InputError(failure.what());
  }
  job.details.set("stall_s", stall.elapsed());
}

// Only periodic checkpoints are removed, never one that a command or a signal asked for.
void Checkpointer::prune(const fs::path& folder, Step now, bool by_interval) {
  std::erase(by_interval_, now);
  if (!by_interval) last_asked_ = now;
  if (last_asked_ != now) by_interval_.push_back(now);
  for (; by_interval_.size() > kKeptByInterval; by_interval_.pop_front()) {
    std::error_code ignored;
    fs::remove(folder / checkpoint_name(by_interval_.front()), ignored);
  }
}

}  // namespace spikehelm
