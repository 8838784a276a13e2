#pragma once

#include "engine/output/relay/relay_feed.h"
#include "engine/output/run/resumption.h"

namespace spikehelm {

struct TomlValue;

// A simulation as the options of `spikehelm run` describe it, with its run folder and its relay. All ranks
// call each function together, and it throws SharedFailure.
class RunSession {
 public:
  // Who decides how long the simulation runs. A program gets a run folder only if it names one.
  enum class Caller { command_line, program };

  // Reads the model, or takes it from `document`, and restores a checkpoint if the options name one.
  RunSession(RunOptions options, const Communicator& world, Caller caller,
             const TomlValue* document = nullptr);
  RunSession(const RunSession&) = delete;
  RunSession& operator=(const RunSession&) = delete;
  ~RunSession();

  // Lets viewers attach from now on, if they cannot yet.
  void listen(const std::filesystem::path& relay_program);

  void stop_listening();  // local, and for good

  // The model that `document` gives with this run's options, for Simulation::revise(). Throws InputError.
  Model read_model(const TomlValue& document) const;

  // Ends the run, and completes its files.
  Summary finish();

  // Local.
  Simulation& simulation() { return *simulation_; }
  const RunOptions& options() const { return options_; }
  RunRecorder* recorder() { return recorder_ ? &*recorder_ : nullptr; }
  const std::filesystem::path& listening_in() const {
    return listening_in_;
  }  // for `view`; empty if it is not
  double default_duration_ms() const;

 private:
  // Puts a model that is in no file beside the checkpoints that need it.
  struct ModelSaver final : Observer {
    explicit ModelSaver(RunSession& owner) : session(owner) {}
    bool on_checkpoint(Simulation& simulation, Job& job) override;

    RunSession& session;
    std::optional<uint32_t> saved_revision;
  };

  Model load(const Communicator& world, const TomlValue* document) const;
  void start_relay();

  RunOptions options_;
  uint32_t ranks_on_host_;
  bool model_is_in_memory_;
  double loading_s_ = 0;
  std::filesystem::path listening_in_, temporary_folder_;
  std::optional<Simulation> simulation_;
  ModelSaver model_saver_{*this};
  std::optional<RunRecorder> recorder_;
  std::optional<RelayFeed> relay_;
};

}  // namespace spikehelm
