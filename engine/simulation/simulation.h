#pragma once

#include <functional>

#include "engine/simulation/balancer.h"
#include "engine/simulation/controller.h"
#include "engine/simulation/experiment.h"
#include "engine/simulation/monitor.h"
#include "engine/simulation/snapshot_store.h"
#include "engine/teaching/laboratory/laboratory.h"

namespace spikehelm {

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

  // Draws the network. The functions below do so themselves if need be. Throws SharedFailure.
  void build();

  // Runs for so much model time, or until the run ends if that comes first.
  void run(std::optional<double> duration_ms = {});

  // Carries out a command at the present step, and returns when it is complete.
  Outcome apply(const std::string& command);

  // Changes the placement or the memory level. Throws InputError, and then keeps the present plan.
  void replan(Plan plan);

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
  Laboratory& laboratory() { return laboratory_ ? *laboratory_ : laboratory_.emplace(world_, host_); }

 private:
  void check_script() const;
  std::string wait_for_build();
  Summary summarise();
  void prepare_edit();
  void edit(const Experiment::StateChange& change);
  void reload(std::map<uint32_t, TileState> states, bool rebuilds);
  void return_to(const SnapshotStore::Kept* kept, std::span<const GivenCommand> log);

  Stopwatch since_start_;
  Config config_;
  Communicator world_, host_;  // copies of its own, so that its messages meet no others
  std::vector<Observer*> observers_;
  BackendChoice backend_choice_;
  std::vector<Branch> branches_;
  Plan first_plan_;
  Summary summary_;
  bool built_ = false;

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
