// `spikehelm check`: runs a student's program under `watch`, and judges its messages.
#include <fcntl.h>

#include <csignal>
#include <cstring>
#include <ranges>

#include "app/cli/commands.h"
#include "app/cli/exercise/summary.h"
#include "app/cli/launcher.h"
#include "engine/base/child_process.h"
#include "engine/base/descriptor.h"
#include "engine/base/files.h"
#include "engine/output/run/folder_claim.h"
#include "engine/protocol/own_algorithm.h"

namespace spikehelm::cli {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

struct Exercise {
  Collective collective = Collective::broadcast;
  std::optional<Algorithm> algorithm;
  std::vector<std::string> optimal, command;
  std::vector<uint32_t> ranks = {4, 7, 8};
  double timeout_s = 30;
  std::optional<fs::path> out;
  bool force = false, as_json = false;
};

Usage usage_of(Exercise& e) {
  const auto take_ranks = [&](Text list) {
    e.ranks.clear();
    for (const auto part : std::views::split(list, ',')) {
      const auto ranks = static_cast<uint32_t>(
          whole_number_from(std::string(part.begin(), part.end()), 2, kMostTracedRanks));
      if (std::ranges::count(e.ranks, ranks) == 0) e.ranks.push_back(ranks);
    }
    if (e.ranks.empty()) refuse("the list is empty");
  };
  Option optimal =
      choice_option("--optimal", "WHAT", "Demands the lower bound of this, and can be repeated",
                    {"rounds", "messages", "bytes"}, "", [&](Text what) { e.optimal.push_back(what); });
  optimal.repeats = true;
  return {
      "spikehelm check",
      "Runs a program on several numbers of ranks, and checks that its own messages are that collective.\n"
      "The exit status is 0 if all runs pass, and 1 if any fails.",
      {choice_option("NAME", "", "The collective", {"broadcast", "reduce", "allreduce", "barrier"}, "",
                     [&](Text name) { e.collective = parse_name<Collective>(name); }),
       {.name = "PROGRAM",
        .help = "After --, the command of one rank, without mpirun",
        .take = [&](Text word) { e.command.push_back(word); },
        .choices = {kFileNames},
        .repeats = true},
       enum_option<Algorithm>("--algorithm", "A", "Demands this one", e.algorithm),
       optimal,
       {"--ranks", "R,R", "The numbers of ranks (default 4,7,8)", take_ranks},
       number_option("--timeout", "S", "Seconds for each run (default 30)", e.timeout_s, 0.1, 86'400),
       text_option("--out", "DIR",
                   "The folder for the runs and their output (default: a new one under runs/)", e.out),
       flag("--force", "Replaces earlier runs in that folder", e.force),
       json_flag(e.as_json)}};
}

// Returns the exit status, or nothing if the time ran out.
std::optional<int> run_watched(const Exercise& e, uint32_t ranks, const fs::path& folder,
                               const fs::path& log_path) {
  const Descriptor log(open(log_path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644));
  if (!log) refuse("{}: {}", log_path.string(), to_lower(std::strerror(errno)));
  std::vector<std::string> command = {
      sibling_program("spikehelm-watch"), "--out", folder, "--force", "--end-deadlock", "--"};
  std::ranges::copy(prepare_mpirun(ranks), std::back_inserter(command));
  command.insert(command.end(), e.command.begin(), e.command.end());
  const ChildProcess watch(command, {.output = log.get(),
                                     .errors = log.get(),
                                     .group = ProcessGroup::own_session,
                                     .parent_death_signal = SIGTERM,
                                     .time_to_terminate = std::chrono::seconds(10)});
  const auto exit = watch.wait_for(std::chrono::milliseconds(std::llround(1000 * e.timeout_s)));
  return exit ? std::optional(exit->status) : std::nullopt;
}

std::vector<std::string> faults_of(const Exercise& e, const Recognition& found) {
  if (found.collective != e.collective || !found.missed.empty())
    return {fmt::format("The exercise asks for a complete {} from the program's own messages.",
                        name_of(e.collective))};
  std::vector<std::string> faults;
  if (e.algorithm && std::ranges::count(found.algorithms, *e.algorithm) == 0)
    faults.push_back(fmt::format("The exercise asks for the algorithm {}.", name_of(*e.algorithm)));
  for (Text what : e.optimal) {
    const auto figure = what == "rounds"     ? &Effort::rounds
                        : what == "messages" ? &Effort::messages
                                             : &Effort::bytes;
    if (found.effort.*figure > found.bounds().*figure)
      faults.push_back(fmt::format("The exercise allows {} {}.", format_count(found.bounds().*figure), what));
  }
  return faults;
}

Json check_on(const Exercise& e, uint32_t ranks, const fs::path& out) {
  const fs::path folder = out / fmt::format("ranks-{}", ranks),
                 log = out / fmt::format("ranks-{}.log", ranks);
  const std::optional<int> status = run_watched(e, ranks, folder, log);
  Json json = {{"ranks", ranks}, {"finding", "The program's messages are not known."}};
  std::vector<std::string> faults;
  bool is_deadlocked = false;
  try {
    const Recognition found = read_own_algorithm(folder);
    json.update(summary_of(found));
    if (!found.messages.empty()) json["finding"] = found.sentence() + ' ' + effort_in_words(found);
    faults = faults_of(e, found);
    is_deadlocked = !found.cycle.empty();
  } catch (const InputError& error) {
    faults = {fs::exists(folder) ? std::string(error.what()) + '.' : "No rank called MPI_Init."};
  }
  if (!status) faults.push_back(fmt::format("It did not end within {} s.", e.timeout_s));
  if (status.value_or(0) != 0 && !is_deadlocked)
    faults.push_back(fmt::format("It ended with exit status {}; see {}.", *status, log.string()));
  json.update(
      {{"passed", faults.empty()}, {"faults", faults}, {"folder", folder.string()}, {"log", log.string()}});
  return json;
}

fs::path make_folder(const Exercise& e) {
  if (!e.out) return claim_folder(std::nullopt, "check", false).path;
  std::error_code error;
  if (!e.force && fs::exists(*e.out, error) && !fs::is_empty(*e.out, error))
    refuse("{}: this folder is not empty; choose another --out, or add --force", e.out->string());
  fs::create_directories(*e.out, error);
  if (error) refuse("{}: {}", e.out->string(), to_lower(error.message()));
  return *e.out;
}

}  // namespace

int check_command(Words words) {
  Exercise exercise;
  if (!parse_arguments(usage_of(exercise), words)) return kExitDone;
  if (exercise.algorithm) check_algorithm({exercise.collective, *exercise.algorithm});
  if (!fs::exists(sibling_program("spikehelm-watch")))
    fail("this needs spikehelm-watch, which this build or bundle has left out");
  if (const std::string name = fs::path(exercise.command[0]).filename();
      name == "mpirun" || name == "mpiexec")
    refuse("give the program without {}, which 'check' starts for each number of ranks", name);
  const fs::path out = make_folder(exercise);
  Json runs = Json::array();
  bool passed = true;
  for (const uint32_t ranks : exercise.ranks) {
    const Json& run = runs.emplace_back(check_on(exercise, ranks, out));
    passed = passed && run["passed"].get<bool>();
    if (exercise.as_json) continue;
    fmt::print("{} on {} ranks. {}\n", run["passed"].get<bool>() ? "Passed" : "FAILED", ranks,
               run["finding"].get<std::string>());
    for (const Json& fault : run["faults"]) fmt::print("  {}\n", fault.get<std::string>());
    std::fflush(stdout);
  }
  if (exercise.as_json) {
    fmt::print("{}\n", Json{{"format", 1}, {"passed", passed}, {"runs", runs}}.dump(
                           2, ' ', false, Json::error_handler_t::replace));
  } else {
    fmt::print("To see its rounds: spikehelm view {} --workspace collectives\n",
               shell_word(runs.back()["folder"].get<std::string>()));
  }
  return passed ? kExitDone : kExitFailure;
}

}  // namespace spikehelm::cli
