#include "app/cli/commands.h"
#include "app/cli/help/subcommands.h"
#include "app/cli/launcher.h"
#include "app/cli/model/model_commands.h"
#include "engine/base/arguments/help.h"

namespace spikehelm::cli {
namespace {

int view_command(Words words) {
  if (words.empty()) refuse("DIR is missing: a run folder. See 'spikehelm view --help'");
  return run_sibling_program({"spikehelm-view"}, words);
}

int model_command(Words words) {
  const CommandGroup group{
      "spikehelm model",
      "",
      {{"export", "MODEL", "Writes a model as TOML to edit", export_model},
       {"fetch", "multi-area", "Downloads the data of the multi-area model", fetch_model}}};
  return group.run(words);
}

const CommandGroup kProgram = {
    "spikehelm",
    "Spikehelm watches and steers a distributed spiking-network simulation while it runs.\n\n"
    "  spikehelm                           Opens the window on a live cortex; with no display, runs a tour\n"
    "  spikehelm --tour                    Runs that tour in the window\n",
    {{"run", "MODEL", "Runs a model with no window", run_command},
     {"watch", "-- COMMAND...", "Runs any MPI program, and finds out where its ranks wait",
      [](Words words) { return run_sibling_program({"spikehelm-watch"}, words); }},
     {"view", "DIR", "Opens the window on a running or finished run", view_command},
     {"steer", "DIR WORDS...", "Sends a steering command and prints its outcome",
      [](Words words) { return run_sibling_program({"spikehelm-steer"}, words); }},
     {"export", "DIR --format F", "Writes a run's spikes or rates in another format", export_command},
     {"compare", "A B", "Says whether two runs are identical, and how they differ", compare_command},
     {"recover", "DIR", "Writes a killed run's spike file afresh", recover_command},
     {"estimate", "MODEL --ranks R", "Predicts memory without building the network", estimate_command},
     {"plan", "DIR --ranks R,R", "Models each balancing strategy on more ranks, from a run's costs",
      plan_command},
     {"collective", "NAME --ranks R", "Runs a collective on real ranks and reports its rounds",
      collective_command},
     {"crossover", "NAME --ranks R", "Finds where one algorithm of a collective overtakes another",
      crossover_command},
     {"rounds", "DIR", "Finds the rounds of a watched program's own collective", rounds_command},
     {"check", "NAME -- PROGRAM...", "Checks a student's collective on several numbers of ranks",
      check_command},
     {"slides", "NAME|DIR --out F",
      "Saves an algorithm as a PDF with a page for each round, or as an animation",
      [](Words words) {
        return run_sibling_program({"spikehelm-view", "--slides"}, words);
      }},
     {"ping-pong", "", "Measures the latency and bandwidth between two ranks", ping_pong_command},
     {"lesson", "[N|FILE]", "Opens the window on a guided lesson about collectives",
      [](Words words) {
        return run_sibling_program({"spikehelm-view", "--lesson"}, words);
      }},
     {"topology", "NAME --nodes N", "Models a collective or a run's traffic on a big machine's network",
      topology_command},
     {"scaling", "DIR", "Models strong and weak scaling from a run's costs and spikes", scaling_command},
     {"model", "export|fetch MODEL", "Writes a model as TOML to edit, or downloads its data", model_command,
      true},
     {"doctor", "", "Says what it finds of MPI, GPU, ParaView and OpenGL, and what is missing",
      doctor_command}}};

int dispatch(Words words) {
  const bool completes = words.size() > 1 && words[0] == "--complete";
  if (completes && words.size() == 2 && words[1].starts_with('-')) {
    print_offers({"--help", "--tour", "--version"}, words[1]);
  } else if (words.empty() || words[completes ? 1 : 0] == "--tour" || words[0].starts_with("--screenshot")) {
    return run_sibling_program({"spikehelm-view"}, words);
  } else if (words[0] == "--version") {
    fmt::print("spikehelm {}\n", SPIKEHELM_VERSION);
  } else if (words[0] == "--manual") {
    kProgram.print_manual_page();
  } else if (words[0] == "--self-check") {
    report_gpus();
  } else if (words[0] == "--hold-gpus") {
    hold_gpus();
  } else {
    return kProgram.run(words);
  }
  return kExitDone;
}

}  // namespace
}  // namespace spikehelm::cli

int main(int argc, char** argv) try {
  return spikehelm::cli::dispatch(spikehelm::cli::all_words(argc, argv));
} catch (const std::exception& error) {
  return spikehelm::report_error(error);
}
