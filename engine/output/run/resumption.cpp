#include "engine/output/run/resumption.h"

#include "engine/comm/shared_failure.h"
#include "engine/model/counts.h"
#include "engine/output/checkpoint/checkpoint_writer.h"
#include "engine/output/run/resume_notes.h"

namespace spikehelm {

Resumption::Resumption(const RunOptions& asked, const Communicator& world)
    : world_(world), checkpoint_(world, *asked.resume, asked.record_spikes) {
  on_root(world, [&] {
    std::error_code ignored;
    if (asked.out && std::filesystem::equivalent(*asked.out, checkpoint_.reader->run_folder(), ignored))
      refuse("--out: {} holds the checkpoint, and a resumed run needs a folder of its own",
             asked.out->string());
    if (asked.out && results::is_in_branch_of(checkpoint_.reader->run_folder(), *asked.out))
      refuse("--out: a branch of {} holds the checkpoint, and a resumed run needs a folder of its own",
             asked.out->string());
  });
}

RunOptions Resumption::complete(RunOptions options) const {
  const auto inherit = [&](const char* option, auto& value, const auto& saved) {
    if (!options.given.contains(option)) value = saved;
  };
  const auto keep = [&](const char* option, auto& value, const auto& saved) {
    inherit(option, value, saved);
    if (value != saved)
      refuse("{} cannot change when a run is resumed; leave it out to keep that of {}", option,
             checkpoint_.name);
  };
  ModelOptions& model = options.model;
  inherit("MODEL", model.model, saved_.model);
  if (!saved_.data.empty()) inherit("--data", model.data, saved_.data);
  if (!saved_.state.empty()) inherit("--state", model.state, saved_.state);
  keep("--scale", model.scale, saved_.scale);
  keep("--indegree-scale", model.indegree_scale, saved_.indegree_scale);
  keep("--thalamus", model.thalamus, saved_.thalamus);
  keep("--plastic", model.plastic, saved_.plastic);
  keep("--seed", options.seed, saved_.seed);
  keep("--warmup", options.warmup_ms, saved_.warmup_ms);
  keep("--record-voltage", options.recorded_voltages, saved_.recorded_voltages);
  keep("--record-variable", options.recorded_variables, saved_.recorded_variables);
  inherit("--record-weights", options.record_weights, saved_.record_weights);
  if (saved_.keeps_recorded) options.kept_recorded = saved_.recorded;
  inherit("--record", options.record_spikes, saved_.record_spikes);
  if (options.record_spikes && !saved_.record_spikes)
    refuse("--record: the run of {} recorded no spikes, so a spike file could not be whole",
           checkpoint_.name);

  if (saved_.has_end) inherit("--duration", options.duration_ms, saved_.duration_ms);
  inherit("--memory-level", options.memory_level, parse_name<MemoryLevel>(saved_.memory_level));
  inherit("--exchange", options.exchange, parse_name<ExchangeKind>(saved_.exchange));
  inherit("--balance", options.balance, balance_of(parse_command(saved_.balance)));
  inherit("--checkpoint-every", options.checkpoint_every_ms, saved_.checkpoint_every_ms);
  inherit("--checkpoint-minutes", options.checkpoint_minutes, saved_.checkpoint_minutes);
  complete_script(options);
  return options;
}

void Resumption::complete_script(RunOptions& options) const {
  std::vector<TimedCommand> script;
  script.reserve(saved_.pending.size() + options.script.size());
  for (const SavedCommand& entry : saved_.pending)
    script.push_back({entry.time_ms, entry.command, entry.origin, checkpoint_.name});
  // The first run's command line may be given again, and its stimuli must not act twice.
  std::multiset<std::pair<double, std::string>> known;
  for (const auto* part : {&saved_.done, &saved_.pending}) {
    for (const SavedCommand& entry : *part) known.emplace(entry.time_ms, entry.command);
  }
  for (const TimedCommand& entry : options.script) {
    if (known.extract({entry.time_ms, entry.command}).empty()) script.push_back(entry);
  }
  std::ranges::stable_sort(script, {}, &TimedCommand::time_ms);
  options.script = std::move(script);
}

void Resumption::require_end(const RunOptions& options) const {
  if (!options.duration_ms && !options.listen && std::ranges::none_of(options.script, is_stop))
    refuse("{}: that run had no end, so give --duration or --listen", checkpoint_.name);
}

void Resumption::refuse_model(const RunOptions& options) const {
  refuse("{}: the model {} is not the one that was checkpointed; its files or options have changed",
         checkpoint_.name, options.model.model);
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
    model.populations[p].recorded_variables.clear();
  }
  if (!asks_for_more) return;
  model.notes.push_back(fmt::format(
      "the run began by recording the potentials of only {} neurons, and goes on with those; a new run "
      "records all that the model asks for",
      format_count(recorded_count(model))));
}

// A checkpoint holds its state tile by tile.
uint32_t Resumption::largest_tile(const Model& model, const RunOptions& options) const {
  const std::optional<uint32_t> saved = largest_tile_giving(model, saved_.tiles);
  if (!saved) refuse_model(options);
  if (options.largest_tile && Tiling(model, *options.largest_tile).size() != saved_.tiles)
    refuse("--largest-tile cannot change when a run is resumed; leave it out to keep that of {}",
           checkpoint_.name);
  return *saved;
}

void Resumption::check(const Network& network, const RunOptions& options) const {
  const Model& model = network.model();
  const std::optional<CheckpointReader>& reader = checkpoint_.reader;
  bool fits = network.tiles().size() == saved_.tiles && model.populations.size() == saved_.populations &&
              (!reader || reader->fits(network));
  if (saved_.format > 1 || model.corrections.empty()) {
    fits = fits && fingerprint(model) == saved_.fingerprint;
  } else if (reader) {  // a correction has changed the fingerprint, so only the structure can be checked
    fits = fits && network.to_ms(saved_.step) == saved_.time_ms &&
           (!reader->outline() || results::records_alike(*reader->outline(), model));
  }
  if (!fits) refuse_model(options);
}

void Resumption::restore(Simulation& simulation, const RunOptions& options) {
  on_every_rank(world_, [&] { check(simulation.network(), options); });
  const Network& network = simulation.network();
  std::optional<CheckpointReader>& reader = checkpoint_.reader;
  const FolderAccess::Bytes from_proxy =
      checkpoint_.access->ask_proxy({}, [&](uint32_t rank, const FolderAccess::Bytes&) {
        std::vector<std::string> tiles;
        for (const uint32_t tile : tiles_owned(simulation.plan().placement, rank))
          tiles.push_back(results::encode_fields(reader->read_tile(network, tile)));
        const std::string bytes = encode_columns({{"tiles", std::move(tiles)}});
        return FolderAccess::Bytes(bytes.begin(), bytes.end());
      });
  const Columns arrived = decode_columns({from_proxy.data(), from_proxy.size()});
  size_t next = 0;
  simulation.restore(saved_, [&](uint32_t tile) {
    if (reader) return reader->read_tile(network, tile);
    return from_columns<TileSnapshot>(
        decode_columns(std::get<std::vector<std::string>>(arrived.at("tiles")).at(next++)));
  });
  on_root(world_, [&] {
    RunInfo& info = simulation.amend_info();
    std::ranges::copy(resume_notes(saved_, simulation), std::back_inserter(info.notes));
    try {
      earlier_frames_.emplace(reader->run_folder() / kRecordingFile, info, saved_, reader->past());
      info.counts_steps = info.counts_steps && earlier_frames_->counts_steps();
    } catch (const InputError& error) {
      info.notes.push_back(fmt::format("the recording starts at the checkpoint: {}", error.what()));
    }
  });
}

std::deque<std::string> Resumption::carry_over(Simulation& simulation, RunRecorder& recorder,
                                               const RunOptions& options) {
  RunFolder& folder = recorder.folder();
  const std::optional<CheckpointReader>& reader = checkpoint_.reader;

  // The ranks that see both folders share the copying.
  const bool sees_both = reader && folder.access().is_direct();
  const std::vector<uint32_t> copiers = world_.all_gather_one<uint32_t>(sees_both ? 1 : 0);
  std::optional<results::Worker> worker;
  if (sees_both)
    worker = {std::reduce(copiers.begin(), copiers.begin() + world_.rank()),
              std::reduce(copiers.begin(), copiers.end())};
  on_every_rank(world_, [&] {
    results::JournalWriter* journal = folder.journal();
    if (journal == nullptr) return;
    if (!worker) return journal->add(saved_.step, {}, {});
    results::JournalReader old(reader->run_folder(), *worker);
    if (!results::records_alike(old.outline(), simulation.network().model()))
      old.damaged("it is of another model");
    while (old.end() < saved_.step) journal->add(old.take(old.read_towards(saved_.step)));
  });
  // From here on the new folder stands alone, even if the run is killed before its first checkpoint.
  folder.sync_journal();
  if (options.record_spikes == saved_.record_spikes)
    copy_checkpoint(folder.access(), folder.path(), checkpoint_.name, saved_.step, worker);

  EarlierFrames::Copied copied;
  on_root(world_, [&] {
    recorder.continue_from(reader->past());
    if (earlier_frames_) copied = earlier_frames_->copy_to(folder.recording());
  });
  simulation.monitor().number_frames_from(world_.sum(copied.count));
  earlier_frames_.reset();
  checkpoint_.reader.reset();
  return std::move(copied.last);
}

}  // namespace spikehelm
