#pragma once

#include <functional>

#include "engine/simulation/balancer.h"
#include "engine/simulation/controller.h"
#include "engine/simulation/experiment.h"
#include "engine/simulation/monitor.h"
#include "engine/simulation/revision.h"
#include "engine/simulation/snapshot_store.h"
#include "engine/teaching/laboratory/laboratory.h"

namespace spikehelm {

// Interrupts::wants_return has ended the construction, which the next call begins again.
struct Interrupted : std::runtime_error {
  Interrupted() : std::runtime_error("the construction was interrupted") {}
};

// One model on one group of ranks. It opens no file, installs no signal handler and prints nothing, and
// several can live in one process. Unless a function says otherwise, all ranks call it together.
class Simulation {
 public:
  // Checks the configuration and plans the work, but builds nothing yet. Throws SharedFailure.
  Simulation(Model model, Config config, const Communicator& ranks);
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  ~Simulation();

  // Local. Both must outlive the simulation's last step. Only rank 0's source is asked.
  void attach(Observer& observer) { observers_.push_back(&observer); }
  void listen_to(RequestSource& source) { controller_->listen_to(source); }

  void expect_live_commands();

  // Draws the network. The functions below do so themselves if need be. Throws SharedFailure, or Interrupted.
  void build();

  // Runs for so much model time, or until the run ends if that comes first. Returns false if it was asked to
  // return early, by Interrupts::wants_return.
  bool run(std::optional<double> duration_ms = {});

  // Goes on with a changed model, or starts again with it. Returns this rank's input spikes that are new at
  // the present step. Throws InputError, and then nothing has changed, or SharedFailure, which ends the
  // simulation.
  std::vector<Spike> revise(Revision revision);

  // Viewers and files have been told what the network consists of, so revise() has to keep that.
  void fix_description(bool with_records);

  // The values of the recorded variables that are read a step late, as the next step will give them.
  std::vector<Potential> read_late_variables();

  // Carries out a command at the present step, and returns when it is complete.
  Outcome apply(const std::string& command);

  // Changes the placement or the memory level. Throws InputError, and then keeps the present plan.
  void replan(Plan plan);

  // Sends the frame that Config::defers_frames has put off, if any.
  void catch_up();

  // Ends the run, answers the commands that are left, and sends the last frame.
  Summary finish();

  // The state of the run and of this rank's tiles. The two parts can be taken apart, so that a large state is
  // never held twice: save_run() first, and then save_tiles(), which is local.
  Snapshot snapshot();
  SavedRun save_run();
  void save_tiles(const std::function<void(TileSnapshot)>& take);

  // Goes on from a snapshot that was taken on any number of ranks. Call it before the network is built.
  // `fetch` is asked for this rank's tiles in ascending order. Throws SharedFailure.
  void restore(const SavedRun& run, const std::function<TileSnapshot(uint32_t tile)>& fetch);

  // Local.
  Step now() const { return runner_->now(); }
  double time_ms() const { return network_->to_ms(now()); }
  uint64_t spikes() const { return monitor_->totals().spikes; }  // as of the last frame, as is the digest
  uint64_t digest() const { return monitor_->totals().digest; }
  bool is_built() const { return built_; }
  bool is_asked_to_return() const;
  uint32_t revisions() const { return revisions_; }
  std::vector<EditInForce> edits_in_force() const;
  const Config& config() const { return config_; }
  const Network& network() const { return *network_; }
  const RunInfo& info() const { return summary_.run; }  // whole on rank 0
  RunInfo& amend_info() { return summary_.run; }        // before any observer has seen it
  const Plan& plan() const { return built_ ? runner_->plan() : first_plan_; }
  const Communicator& world() const { return world_; }
  const std::vector<Observer*>& observers() const { return observers_; }

  const Backend& backend() const { return runner_->backend(); }
  const Experiment& experiment() const { return *experiment_; }
  const std::vector<Branch>& branches() const { return branches_; }

  // For the verbs and the Controller. The first three throw InputError before anything has changed.
  void give(const GivenCommand& given, Job& job);  // adds it to the experiment, and edits the network
  void give(Job& job);                             // the same for the job's own command
  void rewind(Step to, Job& job);
  void advance_experiment();  // before each step's commands
  std::optional<GivenCommand> take_trial() { return experiment_->take_trial(now()); }
  void skip_past_trials() { experiment_->replay({}, now()); }
  void take_snapshot();  // just after a frame; it takes none once this step has had a command
  SnapshotStore& snapshots() { return *snapshots_; }

  // The parts, for the verbs.
  RankRunner& runner() { return *runner_; }
  Monitor& monitor() { return *monitor_; }
  Controller& controller() { return *controller_; }
  MemoryGuard& memory() { return *memory_; }
  Balancer& balancer() { return *balancer_; }
  Advisor* advisor() { return advisor_ ? &*advisor_ : nullptr; }  // null except on rank 0
  Laboratory& laboratory();  // throws InputError if the program has not started MPI

 private:
  void check_script() const;
  void set_up_runner(std::unique_ptr<Backend> backend, ExchangeKind exchange, const Plan& plan);
  void set_up_monitor();
  std::string wait_for_build();
  Summary summarise();
  void prepare_edit();
  void edit(const Experiment::StateChange& change);
  bool edit_neurons_alone(const Experiment::StateChange& change);
  void reload(std::map<uint32_t, TileState> states, bool rebuilds);
  void return_to(const SnapshotStore::Kept* kept, std::span<const GivenCommand> log);
  void begin_branch(Step fork, Step restart, Job& job);

  struct Revised;
  Revised prepare_revision(Revision revision);
  void check_description(const Revised& next) const;
  std::map<uint32_t, Variables> carry_variables(const Revised& next);
  void take_network(Revised& next);
  void reload_revised(Revised& next, std::map<uint32_t, Variables> variables);
  void rebuild_revised(Revised& next, std::map<uint32_t, Variables> variables);

  Stopwatch since_start_;
  Config config_;
  Communicator world_, host_;  // copies of its own, so that its messages meet no others
  std::vector<Observer*> observers_;
  BackendChoice backend_choice_;
  std::vector<Branch> branches_;
  Plan first_plan_;
  Summary summary_;
  bool built_ = false;
  bool edits_in_place_ = false;  // on every rank
  uint32_t revisions_ = 0;
  bool description_is_fixed_ = false, records_are_fixed_ = false;
  std::vector<EditInForce> revised_parameters_;  // those that differ from a fixed description

  // These are optional because a failure to make one has to be shared among the ranks.
  std::optional<Network> network_;
  std::optional<Experiment> experiment_;
  std::optional<RankRunner> runner_;
  std::optional<SnapshotStore> snapshots_;
  std::optional<MemoryGuard> memory_;
  std::optional<Advisor> advisor_;
  std::optional<Monitor> monitor_;
  std::optional<Balancer> balancer_;
  std::optional<Controller> controller_;
  std::optional<Laboratory> laboratory_;
};

}  // namespace spikehelm
