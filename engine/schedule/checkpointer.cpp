#include "engine/schedule/checkpointer.h"

#include "engine/model/distribution.h"
#include "engine/results/voltage_writer.h"
#include "engine/schedule/shared_failure.h"
#include "engine/schedule/tile_batches.h"

namespace spikehelm {
namespace {

namespace fs = std::filesystem;

constexpr size_t kKeptByInterval = 2;  // so that a damaged one has one before it

// A resumed run may start in another folder.
std::string lasting_name(const std::string& model) {
  return fs::path(model).has_extension() ? fs::absolute(model).string() : model;
}

}  // namespace

Step checkpoint_interval(const RunOptions& options, const Model& model) {
  const Step steps = to_steps(options.checkpoint_every_ms, model.dt_ms);
  if (steps == 0 && options.checkpoint_every_ms > 0) {
    refuse("--checkpoint-every: {} ms is shorter than one step of {} ms", options.checkpoint_every_ms,
           model.dt_ms);
  }
  return steps;
}

Checkpointer::Checkpointer(const Network& network, const Communicator& world, Simulator& simulator,
                           Monitor::Outputs* outputs, const RunOptions& options, const Timeline& timeline)
    : network_(network),
      world_(world),
      simulator_(simulator),
      outputs_(outputs),
      options_(options),
      timeline_(timeline),
      interval_(checkpoint_interval(options, network.model())),
      next_due_(interval_ > 0 ? (simulator.now() / interval_ + 1) * interval_ : ~Step{0}) {}

bool Checkpointer::overdue() const {
  return options_.checkpoint_minutes > 0 && since_last_.elapsed() >= 60 * options_.checkpoint_minutes;
}

void Checkpointer::describe(SavedRun& run) {
  const Model& model = network_.model();
  if (!fingerprint_) fingerprint_ = fingerprint(model);
  run.version = SPIKEHELM_VERSION;
  run.step = simulator_.now();
  run.time_ms = network_.to_ms(run.step);
  run.spikes = outputs_->tally.spikes();
  run.digest = outputs_->tally.digest();
  run.populations = model.populations.size();
  run.tiles = network_.tiles().size();

  run.model = lasting_name(options_.model.model);
  if (options_.model.data) run.data = fs::absolute(*options_.model.data).string();
  run.state = options_.model.state.value_or("");
  run.scale = options_.model.scale;
  run.indegree_scale = options_.model.indegree_scale;
  run.seed = network_.seed();
  run.fingerprint = *fingerprint_;

  run.warmup_ms = options_.warmup_ms;
  run.has_end = timeline_.end.has_value();
  run.duration_ms = network_.to_ms(timeline_.end.value_or(timeline_.warmup) - timeline_.warmup);
  run.record_spikes = options_.record_spikes;
  run.record_potentials = results::VoltageWriter::recorded_neurons(model) > 0;
  run.recorded_voltages = options_.recorded_voltages;
  run.memory_level = name_of(simulator_.plan().level);
  run.exchange = name_of(simulator_.exchange_kind());
  run.balance = to_text(outputs_->advisor.balance());
  run.checkpoint_every_ms = options_.checkpoint_every_ms;
  run.checkpoint_minutes = options_.checkpoint_minutes;
  run.stimuli = simulator_.given_stimuli();
}

std::vector<SavedSpike> Checkpointer::gather_in_flight() {
  const Step now = simulator_.now();
  std::vector<SavedSpike> spikes;
  for (const Spike spike : world_.gather(simulator_.in_flight())) {
    if (const Step age = now - spike.step(now); age < network_.longest_delay())
      spikes.push_back({static_cast<uint32_t>(age), spike.tile(), spike.index()});
  }
  std::ranges::sort(spikes, {},
                    [](const SavedSpike& spike) { return std::tuple(~spike.age, spike.tile, spike.index); });
  return spikes;
}

void Checkpointer::write_tiles(TileRange batch, std::optional<CheckpointWriter>& writer) {
  const Placement& owners = simulator_.plan().placement;
  std::vector<float> own;
  std::vector<size_t> next(world_.size() + 1);  // where each rank's tiles are in what is gathered
  for (uint32_t tile = batch.begin; tile < batch.end; ++tile) {
    next[owners[tile] + 1] += packed_size(network_, tile);
    if (owners[tile] == world_.rank())
      pack_state(network_.tiles()[tile], simulator_.backend().state_of(tile), own);
  }
  std::partial_sum(next.begin(), next.end(), next.begin());
  const std::vector<float> all = world_.gather<float>(own);
  on_root(world_, [&] {
    for (uint32_t tile = batch.begin; tile < batch.end; ++tile) {
      const size_t size = packed_size(network_, tile);
      writer->sections().add(
          {reinterpret_cast<const char*>(all.data() + next[owners[tile]]), size * sizeof(float)});
      next[owners[tile]] += size;
    }
  });
}

void Checkpointer::save(SavedRun run, Outcome outcome, Details& details) try {
  const Stopwatch stall;
  const fs::path name = CheckpointWriter::name_for(simulator_.now());
  const bool by_interval = outcome.origin == kIntervalOrigin;
  details.set("file", name.string());
  SavedPast past{gather_in_flight()};
  std::optional<CheckpointWriter> writer;
  on_root(world_, [&] {
    describe(run);
    outcome.time_ms = run.time_ms;
    outcome.applied = true;
    outcome.details = details.to_json();
    past.log = outputs_->folder.logged() + log_line(run.time_ms, outcome);
    past.outcomes = outputs_->outcomes;
    past.outcomes.push_back(outcome);

    outputs_->folder.sync_journal();
    results::SectionWriter& sections = writer.emplace(outputs_->folder.path(), run.step).sections();
    sections.add_fields(run);
    sections.add_fields(past);
    for (size_t p = 0; p < run.populations; ++p) sections.add_fields(outputs_->tally.statistics(p).save());
  });
  for (const TileRange batch : tile_batches(network_)) write_tiles(batch, writer);
  on_root(world_, [&] {
    writer->commit();
    details.set("bytes", uint64_t{fs::file_size(outputs_->folder.path() / name)});
    prune(by_interval);
  });
  details.set("stall_s", stall.elapsed());
  since_last_.lap();
} catch (const SharedFailure& failure) {
  since_last_.lap();
  throw InputError(failure.text);
}

// One that somebody asked for is never removed.
void Checkpointer::prune(bool by_interval) {
  const Step now = simulator_.now();
  std::erase(by_interval_, now);
  if (!by_interval) last_asked_ = now;
  if (last_asked_ != now) by_interval_.push_back(now);
  for (; by_interval_.size() > kKeptByInterval; by_interval_.pop_front()) {
    std::error_code ignored;
    fs::remove(outputs_->folder.path() / CheckpointWriter::name_for(by_interval_.front()), ignored);
  }
}

}  // namespace spikehelm
