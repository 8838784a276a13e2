#include "app/cli/launcher.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "engine/base/child_process.h"
#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/base/memory.h"
#include "engine/base/text.h"

namespace spikehelm::cli {
namespace {

constexpr const char* kTerminalVariable = "SPIKEHELM_ON_TERMINAL";

// mpirun joins a rank's arguments into one environment variable, and Linux limits each to 128 KiB. Further
// words go in variables of our own, which reach other machines too, as a temporary file would not.
constexpr size_t kMostWordBytes = 32 << 10;

std::string overflow_variable(size_t index) { return fmt::format("SPIKEHELM_WORDS_{}", index); }

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

// A value that the user has set stays.
void set_mpi_default(const std::string& parameter, const char* value) {
  setenv(("OMPI_MCA_" + parameter).c_str(), value, 0);
}

bool inside_allocation() { return is_set("SLURM_JOB_ID") || is_set("PBS_JOBID") || is_set("LSB_JOBID"); }

// Searching for network hardware takes longer than building a small model, and one machine needs none.
void skip_network_discovery(const char* transports) {
  setenv("HWLOC_COMPONENTS", "-gl,-opencl", 0);  // these would connect to every X display and load drivers
  set_mpi_default("pml", "ob1");
  set_mpi_default("btl", transports);
  set_mpi_default("btl_vader_single_copy_mechanism", "none");  // containers forbid it
}

// Takes the words that do not fit off the end, and returns the options with which mpirun passes them on.
std::vector<std::string> export_overflow(Words& words) {
  size_t fitting = 0;
  for (size_t bytes = 0; fitting < words.size() && (bytes += words[fitting].size() + 1) <= kMostWordBytes;)
    ++fitting;
  std::string text;
  for (const std::string& word : words.subspan(fitting)) text += fmt::format("{}:{}", word.size(), word);
  words = words.first(fitting);
  std::vector<std::string> options;
  for (size_t at = 0; at < text.size(); at += kMostWordBytes) {
    const std::string name = overflow_variable(at / kMostWordBytes);
    setenv(name.c_str(), text.substr(at, kMostWordBytes).c_str(), 1);
    options.insert(options.end(), {"-x", name});
  }
  return options;
}

ChildProcess start_mpirun(uint32_t ranks, const std::string& verb, Words words) try {
  if (isatty(STDERR_FILENO) != 0) setenv(kTerminalVariable, "1", 1);
  set_mpi_default("mpi_yield_when_idle", "0");  // the engine decides when to yield
  std::vector<std::string> command = prepare_mpirun(ranks);
  command.emplace_back("--quiet");
  std::ranges::move(export_overflow(words), std::back_inserter(command));
  command.insert(command.end(), {this_program(), verb});
  command.insert(command.end(), words.begin(), words.end());
  // Ctrl-C must reach the launcher alone: mpirun would kill the ranks before their files are whole.
  return {command, {.group = ProcessGroup::own_session, .parent_death_signal = SIGTERM}};
} catch (const std::system_error& error) {
  fail("cannot start mpirun: {}. Is Open MPI installed?", error.code().message());
}

}  // namespace

std::vector<std::string> all_words(int argc, char** argv) {
  std::string text;
  for (size_t index = 0; const char* piece = std::getenv(overflow_variable(index).c_str()); ++index) {
    text += piece;
    unsetenv(overflow_variable(index).c_str());
  }
  std::vector<std::string> words(argv + 1, argv + argc);
  for (size_t at = 0; at < text.size(); at += words.back().size()) {
    const size_t colon = text.find(':', at);
    const uint64_t size = whole_number_from(text.substr(at, colon - at), 0, text.size());
    if (colon == std::string::npos || size >= text.size() - colon) fail("mpirun has cut the arguments short");
    words.push_back(text.substr(at = colon + 1, size));
  }
  return words;
}

std::vector<std::string> prepare_mpirun(uint32_t ranks) {
  setenv("OMPI_ALLOW_RUN_AS_ROOT", "1", 1);
  setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1", 1);
  set_mpi_default("odls_base_sigkill_timeout", "0");
  leave_job_step();
  if (!inside_allocation()) skip_network_discovery("self,vader");
  return {"mpirun", "--oversubscribe", "--bind-to", "none", "-np", std::to_string(ranks)};
}

bool started_on_terminal() { return isatty(STDERR_FILENO) != 0 || is_set(kTerminalVariable); }

void prepare_lone_rank() {
  leave_job_step();
  set_mpi_default("ess_singleton_isolated", "1");
  skip_network_discovery("self");
}

int launch_ranks(uint32_t ranks, const std::string& command, Words words) {
  constexpr uint64_t kBytesPerRank = uint64_t{32} << 20;
  if (!inside_allocation() && ranks * kBytesPerRank > available_bytes()) {
    refuse("--ranks: {} ranks need about {} before any network, and this machine has {} free", ranks,
           format_bytes(ranks * kBytesPerRank), format_bytes(available_bytes()));
  }
  sigset_t awaited;
  sigemptyset(&awaited);
  for (const int number : {SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGCHLD}) sigaddset(&awaited, number);
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaddset(&awaited, SIGHUP);
  std::signal(SIGUSR1, SIG_IGN);  // mpirun inherits this, and so survives one that comes before it is ready
  sigprocmask(SIG_BLOCK, &awaited, nullptr);  // a blocked signal still arrives, even if it is ignored
  const ChildProcess mpirun = start_mpirun(ranks, command, words);

  int interruptions = 0;
  while (!mpirun.ended()) {
    // There is no deadline, since the ranks may need any time to write their files.
    const int number = sigwaitinfo(&awaited, nullptr);
    if (number == SIGUSR1) mpirun.send_signal(SIGUSR1);
    // mpirun passes SIGUSR2 on, and the ranks end in order. A second Ctrl-C ends them at once.
    if (number > 0 && number != SIGCHLD && number != SIGUSR1)
      mpirun.send_signal(interruptions++ > 0 && number == SIGINT ? SIGTERM : SIGUSR2);
  }
  const int code = mpirun.wait().status;
  if (code == kExitDone || code == kExitBadInput) return code;
  if (interruptions > 0) fail("interrupted before the run could end in order");
  if (code > 128)
    fail("the engine died: a rank or mpirun was ended by signal {} ({})", code - 128, strsignal(code - 128));
  return kExitFailure;
}

int run_sibling_program(std::vector<std::string> command, Words words) {
  const std::string name = command[0];
  command[0] = sibling_program(name);
  command.insert(command.end(), words.begin(), words.end());
  const bool is_installed = access(command[0].c_str(), F_OK) == 0;
  if (!words.empty() && words[0] == "--manual") {
    std::fflush(stdout);
    if (!is_installed || ChildProcess(command, {}).wait().status != kExitDone)
      fmt::print("It needs a part that is not installed, whose help says more.\n");
    return kExitDone;
  }
  if (is_installed) replace_process(command);
  if (name == "spikehelm-watch") fail("this needs {}, which this build or bundle has left out", name);
  fail("this needs {}, which is not installed with the engine alone; 'spikehelm doctor' says how to get it",
       name);
}

}  // namespace spikehelm::cli
