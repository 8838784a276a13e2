#include "engine/schedule/resumption.h"

#include <cstring>

#include "engine/model/counts.h"
#include "engine/model/distribution.h"
#include "engine/output/results/journal.h"
#include "engine/comm/shared_failure.h"
#include "engine/schedule/tile_batches.h"

namespace spikehelm {

Resumption::Resumption(const RunOptions& asked, const Communicator& world) : world_(world) {
  std::string bytes;
  on_root(world, [&] {
    reader_.emplace(open_checkpoint(*asked.resume, asked.record_spikes));
    std::error_code ignored;
    if (asked.out && std::filesystem::equivalent(*asked.out, reader_->run_folder(), ignored))
      refuse("--out: {} holds the checkpoint, and a resumed run needs a folder of its own",
             asked.out->string());
    name_ = reader_->path().string();
    bytes = encode_columns(to_columns(reader_->run()));
  });
  name_ = world.first_text(name_);
  const std::vector<char> shared = world.all_gather<char>(bytes);
  saved_ = from_columns<SavedRun>(decode_columns({shared.data(), shared.size()}));
}

RunOptions Resumption::complete(RunOptions options) const {
  const auto inherit = [&](const char* option, auto& value, const auto& saved) {
    if (!options.given.contains(option)) value = saved;
  };
  const auto keep = [&](const char* option, auto& value, const auto& saved) {
    inherit(option, value, saved);
    if (value != saved)
      refuse("{} cannot change when a run is resumed; leave it out to keep that of {}", option, name_);
  };
  ModelOptions& model = options.model;
  inherit("MODEL", model.model, saved_.model);
  if (!saved_.data.empty()) inherit("--data", model.data, saved_.data);
  if (!saved_.state.empty()) inherit("--state", model.state, saved_.state);
  keep("--scale", model.scale, saved_.scale);
  keep("--indegree-scale", model.indegree_scale, saved_.indegree_scale);
  keep("--seed", options.seed, saved_.seed);
  keep("--warmup", options.warmup_ms, saved_.warmup_ms);
  keep("--record-voltage", options.recorded_voltages, saved_.recorded_voltages);
  if (saved_.keeps_recorded) options.kept_recorded = saved_.recorded;
  inherit("--record", options.record_spikes, saved_.record_spikes);
  if (options.record_spikes && !saved_.record_spikes)
    refuse("--record: the run of {} recorded no spikes, so a spike file could not be whole", name_);

  if (saved_.has_end) inherit("--duration", options.duration_ms, saved_.duration_ms);
  inherit("--memory-level", options.memory_level, parse_name<MemoryLevel>(saved_.memory_level));
  inherit("--exchange", options.exchange, parse_name<ExchangeKind>(saved_.exchange));
  inherit("--balance", options.balance, std::get<command::Balance>(parse_command(saved_.balance)));
  inherit("--checkpoint-every", options.checkpoint_every_ms, saved_.checkpoint_every_ms);
  inherit("--checkpoint-minutes", options.checkpoint_minutes, saved_.checkpoint_minutes);
  complete_script(options);
  return options;
}

void Resumption::complete_script(RunOptions& options) const {
  std::vector<TimedCommand> script;
  script.reserve(saved_.pending.size() + options.script.size());
  for (const SavedCommand& entry : saved_.pending)
    script.push_back({entry.time_ms, entry.command, entry.origin, name_});
  // The first run's command line may be given again, and its stimuli must not act twice.
  std::multiset<std::pair<double, std::string>> known;
  for (const auto* part : {&saved_.done, &saved_.pending}) {
    for (const SavedCommand& entry : *part) known.emplace(entry.time_ms, entry.command);
  }
  for (const TimedCommand& entry : options.script) {
    if (known.extract({entry.time_ms, entry.command}).empty()) script.push_back(entry);
  }
  std::ranges::stable_sort(script, {}, &TimedCommand::time_ms);
  if (!options.duration_ms && !options.listen && std::ranges::none_of(script, is_stop))
    refuse("{}: that run had no end, so give --duration or --listen", name_);
  options.script = std::move(script);
}

void Resumption::refuse_model(const RunOptions& options) const {
  refuse("{}: the model {} is not the one that was checkpointed; its files or options have changed", name_,
         options.model.model);
}

void Resumption::fit(Model& model, const RunOptions& options) const {
  if (saved_.format == 1) {
    for (const std::string& correction : model.corrections) {
      model.notes.push_back(fmt::format("from the checkpoint at {} ms on, the model is corrected: {}",
                                        saved_.time_ms, correction));
    }
  }
  if (!saved_.keeps_recorded) return;
  std::vector<std::vector<uint32_t>> kept(model.populations.size());
  for (const auto [p, neuron] : saved_.recorded) {
    if (p >= kept.size() || neuron >= model.populations[p].size || !model.populations[p].simulated())
      refuse_model(options);
    kept[p].push_back(neuron);
  }
  bool asks_for_more = false;
  for (size_t p = 0; p < kept.size(); ++p) {
    asks_for_more = asks_for_more || !std::ranges::includes(kept[p], model.populations[p].recorded_neurons);
    model.populations[p].recorded_neurons = std::move(kept[p]);
  }
  if (!asks_for_more) return;
  model.notes.push_back(fmt::format(
      "the run began by recording the potentials of only {} neurons, and goes on with those; a new run "
      "records all that the model asks for",
      format_count(recorded_count(model))));
}

// Format 1 lacks the second half of the rows, which a population has in double precision.
bool Resumption::tile_fits(const Network& network, uint32_t tile) const {
  const uint64_t bytes = reader_->tile_bytes()[tile], wanted = packed_size(network, tile) * sizeof(float);
  return bytes == wanted || (saved_.format == 1 && 2 * bytes == wanted);
}

// All that can be checked without the fingerprint.
bool Resumption::has_structure_of(const Network& network) {
  const Model& model = network.model();
  if (network.to_ms(saved_.step) != saved_.time_ms) return false;
  if (reader_->outline() && !results::records_alike(*reader_->outline(), model)) return false;
  for (uint32_t tile = 0; tile < saved_.tiles; ++tile) {
    if (!tile_fits(network, tile)) return false;
  }
  return std::ranges::equal(reader_->simulated_neurons(), model.populations, {}, {},
                            [](const Population& each) { return each.simulated() ? each.size : 0; });
}

void Resumption::check(const Network& network, const RunOptions& options, const Timeline& timeline) {
  const Model& model = network.model();
  if (network.tiles().size() != saved_.tiles || model.populations.size() != saved_.populations)
    refuse_model(options);
  if (saved_.format == 1 && !model.corrections.empty()) {
    if (world_.is_root() && !has_structure_of(network)) refuse_model(options);
  } else if (fingerprint(model) != saved_.fingerprint) {
    refuse_model(options);
  }
  if (timeline.end && *timeline.end < saved_.step) {
    refuse("--duration: the run would end at {} ms, before its checkpoint at {} ms",
           network.to_ms(*timeline.end), saved_.time_ms);
  }
  if (!options.script.empty() && to_steps(options.script[0].time_ms, model.dt_ms) < saved_.step)
    refuse("{}: this comes before the checkpoint at {} ms", options.script[0].place, saved_.time_ms);
}

std::vector<Spike> Resumption::restore_past(const Network& network, Monitor::Outputs& outputs) {
  results::SectionReader& sections = reader_->sections();
  auto past = sections.decode<SavedPast>(sections.require_next());
  outputs.folder.log(past.log);
  outputs.outcomes = std::move(past.outcomes);
  std::vector<Spike> in_flight;
  for (uint64_t section = 0;; ++section) {
    for (const auto& [age, tile, index] : past.in_flight) {
      if (age > saved_.step || tile >= saved_.tiles || index >= network.tiles()[tile].size)
        sections.damaged("a spike in flight does not fit the model");
      // A corrected model may have shorter delays, and then the oldest have arrived.
      if (age < network.longest_delay()) in_flight.emplace_back(tile, index, saved_.step - age);
    }
    if (section == saved_.flight_sections) break;
    past = sections.decode<SavedPast>(sections.require_next());
  }
  outputs.tally.resume(saved_.step, saved_.spikes, saved_.digest);
  for (size_t p = 0; p < saved_.populations; ++p) {
    if (!outputs.tally.statistics(p).restore(
            sections.decode<SpikeStatistics::Saved>(sections.require_next())))
      sections.damaged("its statistics do not fit the model");
  }
  return in_flight;
}

std::vector<float> Resumption::read_tiles(const Network& network, TileRange batch) {
  std::vector<float> packed;
  for (uint32_t tile = batch.begin; tile < batch.end; ++tile) {
    const std::string bytes = reader_->sections().require_next();
    const size_t size = packed_size(network, tile);
    if (!tile_fits(network, tile)) reader_->sections().damaged("a tile does not fit the model");
    packed.resize(packed.size() + size);  // rows that the file lacks start at zero
    if (size > 0) std::memcpy(&packed[packed.size() - size], bytes.data(), bytes.size());
  }
  return packed;
}

void Resumption::restore(const Network& network, const Placement& placement, Simulator& simulator,
                         Monitor::Outputs* outputs, const RunOptions& options) {
  std::vector<Spike> in_flight;
  on_root(world_, [&] { in_flight = restore_past(network, *outputs); });

  std::map<uint32_t, TileState> own;
  for (const TileRange batch : tile_batches(network)) {
    std::vector<float> packed;
    on_root(world_, [&] { packed = read_tiles(network, batch); });
    packed = world_.broadcast(packed);
    const float* next = packed.data();
    for (uint32_t tile = batch.begin; tile < batch.end; next += packed_size(network, tile++)) {
      if (placement[tile] == world_.rank()) own[tile] = unpack_state(network, tile, next);
    }
  }
  on_every_rank(world_, [&] { simulator.restore(saved_, std::move(own), std::move(in_flight)); });

  on_root(world_, [&] {
    if (options.record_spikes || saved_.record_potentials) {
      results::JournalReader journal(reader_->run_folder() / kJournalFile);
      if (!results::records_alike(journal.outline(), network.model()))
        journal.damaged("it is of another model");
      while (journal.end() < saved_.step) {
        const std::optional<results::JournalReader::Stretch> stretch = journal.next();
        if (!stretch) journal.damaged("it ends before the checkpoint");
        outputs->folder.write_steps(stretch->end, stretch->spikes, stretch->potentials);
      }
    }
    // From here on the new folder stands alone, even if the run is killed before its first checkpoint.
    outputs->folder.sync_journal();
    if (options.record_spikes == saved_.record_spikes) reader_->copy_to(outputs->folder.path());
    reader_.reset();
  });
}

}  // namespace spikehelm
