#include "engine/output/session/run_session.h"

#include <cstdlib>

#include "engine/base/memory.h"
#include "engine/comm/shared_failure.h"
#include "engine/commands/actions.h"
#include "engine/formats/load.h"
#include "engine/formats/toml/toml_writer.h"
#include "engine/model/recording_choice.h"

namespace spikehelm {
namespace {

namespace fs = std::filesystem;

constexpr double kDefaultDurationMs = 1000;

bool is_rewind(const TimedCommand& entry) { return parse_command(entry.command).is("rewind"); }

// Each rank's program has made the model by itself.
void check_ranks_agree(const Model& model, const Communicator& world) {
  if (world.size() == 1) return;
  const std::vector<uint64_t> all = world.all_gather_one(fingerprint(model));
  const auto other = std::ranges::find_if(all, [&](uint64_t each) { return each != all[0]; });
  if (other == all.end()) return;
  throw SharedFailure(kExitBadInput,
                      fmt::format("rank {} has made another model than rank 0; if the program draws "
                                  "random numbers, give all ranks the same seed",
                                  other - all.begin()));
}

fs::path make_private_folder() {
  std::string path = fs::temp_directory_path() / "spikehelm-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) fail("{}: cannot be made: {}", path, to_lower(std::strerror(errno)));
  return path;
}

}  // namespace

RunSession::RunSession(RunOptions options, const Communicator& world, Caller caller,
                       const TomlValue* document)
    : options_(std::move(options)),
      ranks_on_host_(world.on_this_host().size()),
      model_is_in_memory_(document != nullptr) {
  std::optional<Resumption> resumption;
  if (options_.resume) resumption.emplace(options_, world);
  const Stopwatch loading;
  Model model;
  on_every_rank(world, [&] {
    if (resumption) options_ = resumption->complete(options_);
    if (resumption && caller == Caller::command_line) resumption->require_end(options_);
    if (options_.ranks && *options_.ranks != world.size())
      refuse("--ranks is {}, but this MPI job has {}", *options_.ranks, world.size());
    model = load(world, document);
    if (!resumption) return;
    resumption->fit(model, options_);
    options_.largest_tile = resumption->largest_tile(model, options_);
  });
  if (model_is_in_memory_) check_ranks_agree(model, world);
  loading_s_ = loading.elapsed();
  if (caller == Caller::command_line && !options_.listen) {
    if (!options_.duration_ms && std::ranges::none_of(options_.script, is_stop))
      options_.duration_ms = model.duration_ms.value_or(kDefaultDurationMs);
    if (std::ranges::none_of(options_.script, is_rewind)) options_.rewind_bytes = 0;
  }
  if (!model_is_in_memory_) options_.arguments = model_arguments(options_);
  options_.actions = commands::actions();
  const bool has_folder = caller == Caller::command_line || options_.out;
  options_.defers_frames = !has_folder && options_.relay_arguments.empty();

  Simulation& simulation = simulation_.emplace(std::move(model), options_, world);
  if (resumption) resumption->restore(simulation, options_);
  if (has_folder) {
    simulation.attach(model_saver_);
    simulation.attach(recorder_.emplace(simulation, options_));
    simulation.fix_description(true);
  }
  if (options_.listen || !options_.relay_arguments.empty()) start_relay();
  if (!resumption || !recorder_) return;
  for (std::string& frame : resumption->carry_over(simulation, *recorder_, options_)) {
    if (relay_) relay_->queue(std::move(frame));
  }
}

RunSession::~RunSession() { stop_listening(); }

void RunSession::stop_listening() {
  if (relay_) relay_->close();
  listening_in_.clear();
  if (std::error_code ignored; !temporary_folder_.empty()) fs::remove_all(temporary_folder_, ignored);
}

Model RunSession::load(const Communicator& world, const TomlValue* document) const try {
  std::optional<uint64_t> limit = options_.memory_limit;
  // All ranks of a machine read the model at the same time.
  if (!limit && ranks_on_host_ > 1) limit = resident_bytes() + available_bytes() / ranks_on_host_;
  Model model = document != nullptr ? load_model(*document, options_.model, limit, world.size())
                                    : load_model(options_.model, limit, world.size());
  for (Projection& projection : model.projections) projection.record_weights |= options_.record_weights;
  if (options_.kept_recorded) return model;
  for (const std::string& choice : options_.recorded_voltages) record_potentials(model, choice);
  for (const std::string& choice : options_.recorded_variables) record_variables(model, choice);
  return model;
} catch (const InputError& error) {
  if (!options_.resume) throw;
  refuse("{}. To resume with a model that has moved, give its MODEL or --data too", error.what());
}

Model RunSession::read_model(const TomlValue& document) const try {
  const Communicator& world = simulation_->world();
  Model model;
  on_every_rank(world, [&] { model = load(world, &document); });
  check_ranks_agree(model, world);
  return model;
} catch (const SharedFailure& failure) {
  throw InputError(failure.what());
}

double RunSession::default_duration_ms() const {
  return simulation_->network().model().duration_ms.value_or(kDefaultDurationMs);
}

void RunSession::start_relay() {
  Simulation& simulation = *simulation_;
  fs::path folder;
  on_root(simulation.world(), [&] {
    if (!recorder_ && temporary_folder_.empty()) temporary_folder_ = make_private_folder();
    folder = recorder_ ? recorder_->folder().path() : temporary_folder_;
    std::vector<std::string> command = options_.relay_arguments;
    command.insert(command.begin(), options_.relay_program);
    simulation.attach(relay_.emplace(simulation.info(), folder / kConnectionFile, command));
    simulation.listen_to(*relay_);
  });
  simulation.fix_description(false);
  if (options_.listen) listening_in_ = simulation.world().first_text(folder.string());
}

void RunSession::listen(const fs::path& relay_program) {
  if (options_.listen) return;
  if (!options_.relay_arguments.empty())
    refuse("this simulation's relay serves Catalyst alone; give 'listen' when the simulation is made");
  if (simulation_->is_built()) simulation_->controller().send_frame();  // viewers begin after it
  options_.relay_program = relay_program;
  options_.listen = true;
  try {
    start_relay();
  } catch (const SharedFailure&) {
    options_.listen = false;
    throw;
  }
  simulation_->expect_live_commands();
  if (simulation_->is_built()) simulation_->controller().send_frame();
}

bool RunSession::ModelSaver::on_checkpoint(Simulation& simulation, Job& /*job*/) {
  const uint32_t revision = simulation.revisions();
  if ((revision == 0 && !session.model_is_in_memory_) || saved_revision == revision) return false;
  const std::string stem = fmt::format("model-{}", revision + 1);
  const fs::path path =
      fs::absolute(session.recorder_->folder().path() / "checkpoint-models" / (stem + ".toml"));
  try {
    on_root(simulation.world(),
            [&] { save_model_text(path, write_toml_model(simulation.network().model(), stem), true); });
  } catch (const SharedFailure& failure) {
    throw InputError(failure.what());
  }
  session.options_.saved_model = path;
  saved_revision = revision;
  return false;
}

Summary RunSession::finish() {
  Summary summary = simulation_->finish();
  summary.construction.total_s += loading_s_;
  if (recorder_) recorder_->finish(summary);
  return summary;
}

}  // namespace spikehelm
