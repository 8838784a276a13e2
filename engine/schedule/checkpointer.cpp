#include "engine/schedule/checkpointer.h"

#include "engine/base/arithmetic.h"
#include "engine/model/distribution.h"
#include "engine/output/results/voltage_writer.h"
#include "engine/comm/shared_failure.h"
#include "engine/schedule/tile_batches.h"

namespace spikehelm {
namespace {

namespace fs = std::filesystem;

constexpr size_t kKeptByInterval = 2;  // so that a damaged one has one before it
constexpr size_t kSpikesPerSection = 1 << 14;

// A resumed run may start in another folder.
std::string lasting_name(const std::string& model) {
  return fs::path(model).has_extension() ? fs::absolute(model).string() : model;
}

}  // namespace

Step checkpoint_interval(const RunOptions& options, const Model& model) {
  if (options.checkpoint_every_ms > 0 && options.checkpoint_every_ms < model.dt_ms) {
    refuse("--checkpoint-every: {} ms is shorter than one step of {} ms", options.checkpoint_every_ms,
           model.dt_ms);
  }
  return to_steps(options.checkpoint_every_ms, model.dt_ms);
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
  run.format = kCheckpointFormat;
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
  run.keeps_recorded = options_.kept_recorded.has_value();
  if (options_.kept_recorded) run.recorded = *options_.kept_recorded;
  run.memory_level = name_of(simulator_.plan().level);
  run.exchange = name_of(simulator_.exchange_kind());
  run.balance = to_text(outputs_->advisor.balance());
  run.checkpoint_every_ms = options_.checkpoint_every_ms;
  run.checkpoint_minutes = options_.checkpoint_minutes;
  run.stimuli = simulator_.given_stimuli();
}

void Checkpointer::update_past() {
  std::string_view lines = std::string_view(outputs_->folder.logged()).substr(log_bytes_seen_);
  log_bytes_seen_ += lines.size();
  if (last_by_interval_)
    lines.remove_prefix(lines.find('\n') + 1);  // it was logged right after it was written
  past_.log += lines;
  for (; outcomes_seen_ < outputs_->outcomes.size(); ++outcomes_seen_) {
    const Outcome& outcome = outputs_->outcomes[outcomes_seen_];
    if (outcome.origin != kIntervalOrigin) past_.outcomes.push_back(outcome);
  }
}

std::vector<Spike> Checkpointer::gather_in_flight() {
  const Step now = simulator_.now();
  std::vector<Spike> spikes = world_.gather(simulator_.in_flight());
  std::erase_if(spikes, [&](Spike spike) { return now - spike.step(now) >= network_.longest_delay(); });
  std::ranges::sort(spikes, {},
                    [&](Spike spike) { return std::tuple(spike.step(now), spike.tile(), spike.index()); });
  return spikes;
}

// In pieces, because a checkpoint must be possible when memory is short.
void Checkpointer::write_in_flight(std::span<const Spike> spikes, results::SectionWriter& sections) const {
  const Step now = simulator_.now();
  for (; !spikes.empty(); spikes = spikes.subspan(std::min(kSpikesPerSection, spikes.size()))) {
    SavedPast piece;
    for (const Spike spike : spikes.first(std::min(kSpikesPerSection, spikes.size())))
      piece.in_flight.push_back({static_cast<uint32_t>(now - spike.step(now)), spike.tile(), spike.index()});
    sections.add_fields(piece);
  }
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
  std::vector<Spike> in_flight = gather_in_flight();
  std::optional<CheckpointWriter> writer;
  on_root(world_, [&] {
    update_past();
    last_by_interval_ = by_interval;
    describe(run);
    run.flight_sections = divide_up(in_flight.size(), kSpikesPerSection);
    outcome.time_ms = run.time_ms;
    outcome.applied = true;
    outcome.details = details.to_json();
    SavedPast past = past_;
    past.log += log_line(run.time_ms, outcome);
    past.outcomes.push_back(outcome);

    outputs_->folder.sync_journal();
    results::SectionWriter& sections = writer.emplace(outputs_->folder.path(), run.step).sections();
    sections.add_fields(run);
    sections.add_fields(past);
    write_in_flight(std::exchange(in_flight, {}), sections);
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
