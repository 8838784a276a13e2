#include "app/cli/commands.h"
#include "app/cli/doctor/doctor.h"
#include "app/cli/help/help.h"
#include "app/cli/launcher.h"
#include "engine/base/error.h"
#include "engine/base/text.h"

namespace spikehelm::cli {
namespace {

int view_command(Words words) {
  if (words.empty()) refuse("DIR is missing: a run folder. See 'spikehelm view --help'");
  hand_over("spikehelm-view", words);
}

int lesson_command(Words words) {
  std::vector<std::string> arguments = {"--lesson"};
  arguments.insert(arguments.end(), words.begin(), words.end());
  hand_over("spikehelm-view", arguments);
}

const std::vector<Subcommand> kCommands = {
    {"run", "MODEL", "Runs a model with no window", run_command},
    {"view", "DIR", "Opens the window on a running or finished run", view_command},
    {"steer", "DIR WORDS...", "Sends a steering command and prints its outcome",
     [](Words words) -> int { hand_over("spikehelm-steer", words); }},
    {"export", "DIR --format F", "Writes a run's spikes or rates in another format", export_command},
    {"compare", "A B", "Says whether two runs are identical, and how they differ", compare_command},
    {"recover", "DIR", "Writes a killed run's spike file afresh", recover_command},
    {"estimate", "MODEL --ranks R", "Predicts memory without building the network", estimate_command},
    {"plan", "DIR --ranks R,R", "Models each balancing strategy on more ranks, from a run's costs",
     plan_command},
    {"collective", "NAME --ranks R", "Runs a collective on real ranks and reports its rounds",
     collective_command},
    {"ping-pong", "", "Measures the latency and bandwidth between two ranks", ping_pong_command},
    {"lesson", "[N] --ranks R", "Opens the window on a guided lesson about collectives", lesson_command},
    {"topology", "NAME --nodes N", "Models a collective or a run's traffic on a big machine's network",
     topology_command},
    {"scaling", "DIR", "Models strong and weak scaling from a run's costs and spikes", scaling_command},
    {"model", "export|fetch MODEL", "Writes a model as TOML to edit, or downloads its data", model_command},
    {"doctor", "", "Says what it finds of MPI, GPU, ParaView and OpenGL, and what is missing",
     doctor_command},
};

void print_help() {
  fmt::print("Spikehelm watches and steers a distributed spiking-network simulation while it runs.\n\n");
  const auto row = [](const std::string& words, const std::string& summary) {
    fmt::print("  spikehelm {:<26}{}\n", words, summary);
  };
  row("", "Opens the window on a live cortex; with no display, runs a tour");
  row("--tour", "Runs that tour in the window");
  for (const Subcommand& entry : kCommands) row(entry.name + " " + entry.arguments, entry.summary);
  fmt::print("\nEach command takes --help.\n");
}

int dispatch(Words words) {
  if (words.empty() || words[0] == "--tour" || words[0].starts_with("--screenshot"))
    hand_over("spikehelm-view", words);
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    print_help();
    return kExitDone;
  }
  if (words[0] == "--version") {
    fmt::print("spikehelm {}\n", SPIKEHELM_VERSION);
    return kExitDone;
  }
  if (words[0] == "--manual") {
    fmt::print("{}", manual_page(kCommands));
    return kExitDone;
  }
  if (words[0] == "--complete") {
    for (const std::string& offer : completions(kCommands, words.subspan(1))) fmt::print("{}\n", offer);
    return kExitDone;
  }
  if (words[0] == "--probe") return probe_gpus();
  if (words[0] == "--hold-gpus") return hold_gpus();
  std::vector<std::string> names;
  for (const Subcommand& entry : kCommands) {
    if (entry.name == words[0]) return entry.run(words.subspan(1));
    names.push_back(entry.name);
  }
  refuse("unknown command {}; {}", in_quotes(words[0]), suggest(words[0], names));
}

}  // namespace
}  // namespace spikehelm::cli

int main(int argc, char** argv) {
  try {
    return spikehelm::cli::dispatch(spikehelm::cli::all_words(argc, argv));
  } catch (const std::exception& error) {
    return spikehelm::report_error(error);
  }
}
