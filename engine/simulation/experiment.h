#pragma once

#include "engine/network/stimuli.h"
#include "engine/protocol/details.h"
#include "engine/simulation/config.h"
#include "engine/simulation/snapshot.h"

namespace spikehelm {

// The log of the commands that change the spikes, and what follows from it: the edits, the stimuli and the
// trials to come. It touches no tile and calls no MPI, so a resume or a rewind just gives it the log again.
class Experiment {
 public:
  // The state variables that a `set` gives, once.
  struct StateChange {
    std::vector<uint32_t> populations;
    std::vector<command::Assignment> values;
  };

  struct TrialSet {
    uint32_t number = 0, count = 0, given = 0;
    double first_ms = 0, every_ms = 0;
    std::string command;
  };

  // The log is whole from the step `known_since` on.
  explicit Experiment(const Network& network, Step known_since = 0);

  // Adds a command that is not earlier than the last. Throws InputError, and then nothing has changed.
  StateChange add(const GivenCommand& given, Details& details);

  // Adds commands that were taken before, and goes on to the start of what is due at `now`.
  void replay(std::span<const GivenCommand> log, Step now);

  // Gives up the stimuli and trials that are over, and any edit that was for one step. Call it at next_end(),
  // before that step's commands, and otherwise now and then.
  void advance_to(Step now);
  void forget_finished_stimuli(Step now) { stimuli_.forget_finished(now); }
  Step next_end() const { return due_input_ends_; }

  // Throws InputError unless enough of the past is known to part the population's merged channel.
  void check_past_for_split(uint32_t population, Step now) const;

  Step next_trial() const;
  std::optional<GivenCommand> take_trial(Step now);  // one that is due, for add()
  uint64_t trials_to_come() const;
  const std::vector<TrialSet>& trial_sets() const { return trials_; }
  Step next_step(const TrialSet& set) const;

  const std::vector<GivenCommand>& log() const { return log_; }
  Step known_since() const { return known_since_; }
  void set_known_since(Step step) { known_since_ = step; }
  const Edits& edits() const { return edits_; }
  const Stimuli& stimuli() const { return stimuli_; }
  std::vector<EditInForce> in_force(Step now) const;

 private:
  StateChange carry_out(const Command& command, Step now, Details& details);
  StateChange set(const Command& command, Step now);
  void scale(const Command& command);
  void drive(const Command& command);
  void silence(const Command& command, Step now);
  void cancel(const Command& command, Step now, Details& details);
  void begin_trials(const Command& command, Step now, Details& details);
  void split_channels_if_needed(uint32_t population, PopulationEdits& edits, Step now,
                                bool sets_one_channel) const;
  void commit(std::map<uint32_t, PopulationEdits> changed);
  void note_in_force(const EditInForce& edit);
  const Model& model() const { return network_->model(); }

  const Network* network_;
  Step known_since_;
  std::vector<GivenCommand> log_;
  Edits edits_;
  Stimuli stimuli_;
  std::vector<EditInForce> in_force_;
  Step due_input_ends_ = kNever;  // when PopulationEdits::for_due_input has served
  std::vector<TrialSet> trials_;  // those that are not over
  uint32_t trial_sets_ = 0;
};

}  // namespace spikehelm
