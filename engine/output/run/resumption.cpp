#include "engine/output/run/resumption.h"

#include "engine/comm/shared_failure.h"
#include "engine/model/counts.h"
#include "engine/output/checkpoint/fingerprint.h"
#include "engine/output/results/journal.h"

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

void Resumption::check(const Network& network, const RunOptions& options) const {
  const Model& model = network.model();
  bool fits = network.tiles().size() == saved_.tiles && model.populations.size() == saved_.populations &&
              (!reader_ || reader_->fits(network));
  if (saved_.format > 1 || model.corrections.empty()) {
    fits = fits && fingerprint(model) == saved_.fingerprint;
  } else if (reader_) {  // a correction has changed the fingerprint, so only the structure can be checked
    fits = fits && network.to_ms(saved_.step) == saved_.time_ms &&
           (!reader_->outline() || results::records_alike(*reader_->outline(), model));
  }
  if (!fits) refuse_model(options);
}

void Resumption::restore(Simulation& simulation, const RunOptions& options) {
  on_every_rank(world_, [&] { check(simulation.network(), options); });
  std::map<uint32_t, std::vector<char>> own;
  for (uint32_t tile = 0; tile < saved_.tiles; ++tile) {
    std::string bytes;
    on_root(world_, [&] { bytes = encode_columns(to_columns(reader_->next_tile(simulation.network()))); });
    std::vector<char> shared = world_.all_gather<char>(bytes);
    if (simulation.plan().placement[tile] == world_.rank()) own[tile] = std::move(shared);
  }
  simulation.restore(saved_, [&](uint32_t tile) {
    const std::vector<char> bytes = std::move(own[tile]);
    return from_columns<TileSnapshot>(decode_columns({bytes.data(), bytes.size()}));
  });
}

void Resumption::carry_over(const Simulation& simulation, RunRecorder& recorder, const RunOptions& options) {
  on_root(world_, [&] {
    recorder.continue_from(reader_->past());
    if (options.record_spikes || saved_.record_potentials) {
      results::JournalReader journal(reader_->run_folder() / kJournalFile);
      if (!results::records_alike(journal.outline(), simulation.network().model()))
        journal.damaged("it is of another model");
      while (journal.end() < saved_.step) {
        const std::optional<results::JournalReader::Stretch> stretch = journal.next();
        if (!stretch) journal.damaged("it ends before the checkpoint");
        recorder.folder()->write_steps(stretch->end, stretch->spikes, stretch->potentials);
      }
    }
    // From here on the new folder stands alone, even if the run is killed before its first checkpoint.
    recorder.folder()->sync_journal();
    if (options.record_spikes == saved_.record_spikes) reader_->copy_to(recorder.folder()->path());
    reader_.reset();
  });
}

}  // namespace spikehelm
