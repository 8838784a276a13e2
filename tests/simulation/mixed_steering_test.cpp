// Whatever is done to a run, it ends as the plain run with the commands that have survived. CTest runs this
// on five ranks, of which each resumed simulation takes some. SPIKEHELM_ROUNDS asks for more rounds.
#include <QtTest/QTest>

#include "engine/base/hash.h"
#include "engine/commands/actions.h"
#include "engine/protocol/columns.h"
#include "engine/simulation/simulation.h"
#include "tests/cuda/models.h"

using namespace spikehelm;

namespace {

constexpr double kStepsPerMs = 10;

double to_ms(Step step) { return double(step) / kStepsPerMs; }

class Dice {
 public:
  explicit Dice(uint32_t seed) : random_(seed) {}

  uint32_t below(uint64_t end) { return random_() % end; }
  std::string one_of(std::initializer_list<const char*> words) { return words.begin()[below(words.size())]; }

  // Some of these are refused, which must change nothing.
  std::string edit() {
    const std::string target =
        one_of({"exp", "alpha", "delta", "all", "slow*", "*a", "\"slow iaf_psc_exp\""});
    switch (below(7)) {
      case 0:
      case 1:
        return fmt::format(
            "set {} {}", target,
            one_of({"I_e=60", "I_e=model", "V_m=-56", "V_m=model C_m=model", "E_L=-67 t_ref=0.7", "tau_m=70",
                    "tau_m=12 C_m=300", "tau_syn_ex=1 tau_syn_in=1", "tau_syn_in=3", "V_reset=0"}));
      case 2:
      case 3: {
        const std::string source = one_of({"exp", "alpha", "delta", "input", "all"});
        return fmt::format("scale {} {} {}", source, target,
                           one_of({"0", "0.00001", "0.6", "1", "2.5", "40", "1e6"}));
      }
      case 4:
        return fmt::format("drive {} {}", target, one_of({"0", "0.8", "1", "1.3"}));
      case 5: {
        const std::string silenced = one_of({"exp", "input", "*a"});
        return fmt::format("silence {} {}", silenced, one_of({"", "off", "duration=3.3", "duration=20"}));
      }
      default:
        return fmt::format("stimulate {} {}", target,
                           one_of({"current=90 duration=7", "current=90 duration=30 frequency=110",
                                   "rate=3000 weight=-0.5 duration=12"}));
    }
  }

 private:
  std::mt19937 random_;
};

struct Entry {
  Step step = 0;
  std::string command;
  uint32_t trials = 0;  // if it is the command of so many trials
  double every_ms = 0;
  bool applied = true;
};

// Each trial becomes a command of its own, unless a `cancel` has come before it.
std::vector<TimedCommand> plain_script(const std::vector<Entry>& entries) {
  std::vector<Entry> later_trials, others;
  for (auto entry = entries.begin(); entry != entries.end(); ++entry) {
    if (!entry->applied) continue;
    others.push_back(*entry);
    const auto cancel = std::ranges::find(entry, entries.end(), "cancel", &Entry::command);
    for (uint32_t k = 1; k < entry->trials; ++k) {
      const Step step = to_steps(to_ms(entry->step) + k * entry->every_ms, 1 / kStepsPerMs);
      if (cancel == entries.end() || step <= cancel->step) later_trials.push_back({step, entry->command});
    }
  }
  later_trials.insert(later_trials.end(), others.begin(), others.end());
  std::ranges::stable_sort(later_trials, {}, &Entry::step);
  std::vector<TimedCommand> script;
  script.reserve(later_trials.size());
  for (const Entry& each : later_trials) script.push_back({to_ms(each.step), each.command});
  return script;
}

// A simulation on the first few ranks of the job. The other ranks call the same functions, and only wait.
class Subject {
 public:
  Subject(const Communicator& world, uint32_t seed) : world_(world), seed_(seed) {}

  uint32_t ranks() const { return ranks_; }
  void use(const std::function<void(Simulation&)>& action) {
    if (simulation_) action(*simulation_);
  }
  bool apply(const std::string& command) {
    return world_.broadcast<int>({simulation_ && simulation_->apply(command).applied ? 1 : 0})[0] == 1;
  }

  // Goes on from the present simulation, if there is one, through the bytes that a checkpoint would hold.
  void start(uint32_t ranks, Config config) {
    const Snapshot own = simulation_ ? simulation_->snapshot() : Snapshot();
    const auto share = [&](bool has, const auto& encode) {
      const std::vector<char> bytes = world_.all_gather<char>(has ? encode_columns(encode()) : "");
      return std::string(bytes.begin(), bytes.end());
    };
    const std::string run = share(world_.is_root() && simulation_, [&] { return to_columns(own.run); });
    std::vector<std::string> tiles(run.empty() ? 0 : from_columns<SavedRun>(decode_columns(run)).tiles);
    for (uint32_t tile = 0; tile < tiles.size(); ++tile)
      tiles[tile] = share(own.tiles.contains(tile), [&] { return to_columns(own.tiles.at(tile)); });
    simulation_.reset();
    ranks_ = ranks;
    world_.barrier(Patience::shared_core());
    MPI_Comm group = MPI_COMM_NULL;
    MPI_Comm_split(world_.handle(), world_.rank() < ranks ? 0 : MPI_UNDEFINED, 0, &group);
    if (group == MPI_COMM_NULL) return;
    config.seed = seed_;
    config.warmup_ms = 5;
    config.actions = commands::actions();
    // Only the leaky neurons all have the parameters that `set all` names.
    simulation_.emplace(seed_ % 2 == 0 ? test::every_kind(seed_) : test::every_leaky_kind(seed_),
                        std::move(config), Communicator(group));
    if (run.empty()) return;
    simulation_->restore(from_columns<SavedRun>(decode_columns(run)), [&](uint32_t tile) {
      return from_columns<TileSnapshot>(decode_columns(tiles[tile]));
    });
  }

  // Of the weights, traces and kept spikes of all plastic synapses.
  uint64_t plastic_digest() {
    uint64_t sum = 0;
    for (const auto& [tile, saved] : (simulation_ ? simulation_->snapshot() : Snapshot()).tiles) {
      for (const SavedSynapses& each : saved.plastic)
        sum += hash_words(tile, hash_bytes(each.weights + each.last_steps + each.variables + each.spikes));
    }
    return world_.sum(sum);
  }

  Totals finish() { return simulation_ ? simulation_->finish().totals : Totals(); }

 private:
  const Communicator& world_;
  uint32_t seed_, ranks_ = 0;
  std::optional<Simulation> simulation_;
};

}  // namespace

class MixedSteeringTest : public QObject {
  Q_OBJECT

  MpiSession session_;
  Communicator world_;

 private slots:
  void it_ends_as_the_plain_run_with_the_surviving_commands_data() {
    QTest::addColumn<uint32_t>("seed");
    const uint32_t rounds = std::max(qEnvironmentVariableIntValue("SPIKEHELM_ROUNDS"), 6);
    for (uint32_t seed = 1; seed <= rounds; ++seed) QTest::addRow("%u", seed) << seed;
  }
  void it_ends_as_the_plain_run_with_the_surviving_commands() {
    QFETCH(const uint32_t, seed);
    Dice dice(seed);
    Subject steered(world_, seed);
    const auto start = [&](uint32_t ranks) {
      steered.start(ranks,
                    {.threads = 1 + dice.below(2),
                     .backend = dice.below(4) == 0 ? BackendKind::cuda_emulated : BackendKind::cpu,
                     .memory_level = static_cast<MemoryLevel>(dice.below(Names<MemoryLevel>::all.size()))});
    };
    start(1 + seed % world_.size());
    std::vector<Entry> entries;
    std::vector<std::string> story;
    Step now = 0;
    for (int turn = 0; turn < 45; ++turn) {
      const Step steps = dice.below(3) == 0 ? dice.below(2) : dice.below(120);
      steered.use([&](Simulation& simulation) { simulation.run(to_ms(steps)); });
      now += steps;
      if (dice.below(3) == 0) steered.use([](Simulation& simulation) { simulation.take_snapshot(); });

      std::string command;
      if (const uint32_t kind = dice.below(20); kind < 8) {
        command = entries.emplace_back(Entry{now, dice.edit()}).command;
        entries.back().applied = steered.apply(command);
      } else if (kind < 10) {
        Entry& entry =
            entries.emplace_back(Entry{now, dice.edit(), 2 + dice.below(4), 2.05 + dice.below(15)});
        entry.applied = steered.apply(
            command = fmt::format("trials {} every={} {}", entry.trials, entry.every_ms, entry.command));
      } else if (kind < 11) {
        QVERIFY(steered.apply(command = entries.emplace_back(Entry{now, "cancel"}).command));
      } else if (kind < 14) {
        now = !entries.empty() && dice.below(3) == 0
                  ? entries[entries.size() / 2 + dice.below(entries.size()) / 2].step
                  : now - dice.below(1 + std::min<Step>(now, 250));
        std::erase_if(entries, [&](const Entry& entry) { return entry.step >= now; });
        QVERIFY(steered.apply(command = fmt::format("rewind {}", to_ms(now))));
      } else if (kind < 16) {
        command = "move";
        Dice moves(dice.below(1000));
        steered.use([&](Simulation& simulation) {
          Plan plan = simulation.plan();
          for (uint32_t& owner : plan.placement)
            owner = moves.below(3) == 0 ? moves.below(steered.ranks()) : owner;
          simulation.replan(plan);
        });
      } else if (kind < 18) {
        QVERIFY(steered.apply(command =
                                  dice.one_of({"memory-level 0", "memory-level 3", "memory-level procedural",
                                               "exchange allgather", "exchange p2p"})));
      } else {
        start(1 + dice.below(world_.size()));
        command = fmt::format("resume on {}", steered.ranks());
      }
      story.push_back(fmt::format("{}: {}", to_ms(now), command));
    }
    steered.use([](Simulation& simulation) { simulation.run(20); });
    const uint64_t learnt = steered.plastic_digest();
    const Totals found = steered.finish();

    Subject plain(world_, seed);
    plain.start(
        1, {.threads = 1, .backend = BackendKind::cpu, .script = plain_script(entries), .rewind_bytes = 0});
    plain.use([&](Simulation& simulation) { simulation.run(to_ms(now) + 20); });
    const uint64_t plainly_learnt = plain.plastic_digest();
    const Totals expected = plain.finish();
    if (!world_.is_root()) return;
    QVERIFY(expected.spikes > 500);
    QVERIFY2(found.digest == expected.digest, join(story, "; ").c_str());
    QVERIFY2(learnt == plainly_learnt && learnt != 0, join(story, "; ").c_str());
    for (size_t p = 0; p < expected.populations.size(); ++p) {
      const PopulationSummary &a = found.populations.at(p), &b = expected.populations[p];
      QVERIFY2(a.spikes == b.spikes && a.cv_isi == b.cv_isi && a.correlation == b.correlation,
               a.name.c_str());
    }
  }
};

QTEST_GUILESS_MAIN(MixedSteeringTest)
#include "mixed_steering_test.moc"
