#include "app/cli/launcher.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/base/memory.h"
#include "engine/base/text.h"

namespace spikehelm::cli {
namespace {

constexpr const char* kTerminalVariable = "SPIKEHELM_ON_TERMINAL";
constexpr int kCannotStart = 127;

// mpirun joins a rank's arguments into one environment variable, and Linux limits each to 128 KiB. Further
// words go in variables of our own, which reach other machines too, as a temporary file would not.
constexpr size_t kMostWordBytes = 32 << 10;

std::string overflow_variable(size_t index) { return fmt::format("SPIKEHELM_WORDS_{}", index); }

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

// A setting of the user's own wins.
void suggest_to_mpi(const std::string& parameter, const char* value) {
  setenv(("OMPI_MCA_" + parameter).c_str(), value, 0);
}

bool inside_allocation() { return is_set("SLURM_JOB_ID") || is_set("PBS_JOBID") || is_set("LSB_JOBID"); }

// Probing for network hardware takes longer than building a small model, and one machine needs none.
void skip_network_probes(const char* transports) {
  setenv("HWLOC_COMPONENTS", "-gl,-opencl", 0);  // these would knock on every X display and load drivers
  suggest_to_mpi("pml", "ob1");
  suggest_to_mpi("btl", transports);
  suggest_to_mpi("btl_vader_single_copy_mechanism", "none");  // containers forbid it
}

void execute(std::vector<std::string> words) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  execvp(arguments[0], arguments.data());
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

[[noreturn]] void become_mpirun(uint32_t ranks, const std::string& verb, Words words, const sigset_t& mask) {
  std::signal(SIGUSR1, SIG_IGN);  // until mpirun is ready to pass it on
  sigprocmask(SIG_SETMASK, &mask, nullptr);
  setsid();  // Ctrl-C goes to the launcher alone; mpirun would kill the ranks before their files are whole
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  if (isatty(STDERR_FILENO) != 0) setenv(kTerminalVariable, "1", 1);
  setenv("OMPI_ALLOW_RUN_AS_ROOT", "1", 1);
  setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1", 1);
  suggest_to_mpi("mpi_yield_when_idle", "0");  // the engine decides when to yield
  suggest_to_mpi("odls_base_sigkill_timeout", "0");
  leave_job_step();
  if (!inside_allocation()) skip_network_probes("self,vader");
  std::vector<std::string> command = {"mpirun", "--quiet", "--oversubscribe", "--bind-to", "none"};
  std::ranges::move(export_overflow(words), std::back_inserter(command));
  command.insert(command.end(), {"-np", std::to_string(ranks), this_program(), verb});
  command.insert(command.end(), words.begin(), words.end());
  execute(command);
  print_error(fmt::format("cannot start mpirun: {}. Is Open MPI installed?", std::strerror(errno)));
  _exit(kCannotStart);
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

bool started_on_terminal() { return isatty(STDERR_FILENO) != 0 || is_set(kTerminalVariable); }

void prepare_lone_rank() {
  leave_job_step();
  suggest_to_mpi("ess_singleton_isolated", "1");
  skip_network_probes("self");
}

int launch_ranks(uint32_t ranks, const std::string& command, Words words) {
  constexpr uint64_t kBytesPerRank = uint64_t{32} << 20;
  if (!inside_allocation() && ranks * kBytesPerRank > available_bytes()) {
    refuse("--ranks: {} ranks need about {} before any network, and this machine has {} free", ranks,
           format_bytes(ranks * kBytesPerRank), format_bytes(available_bytes()));
  }
  sigset_t awaited, before;
  sigemptyset(&awaited);
  for (const int number : {SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGCHLD}) sigaddset(&awaited, number);
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaddset(&awaited, SIGHUP);
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &awaited, &before);
  const pid_t mpirun = fork();
  if (mpirun < 0) fail("cannot start mpirun: {}", std::strerror(errno));
  if (mpirun == 0) become_mpirun(ranks, command, words, before);

  int status = 0;
  int interruptions = 0;
  while (waitpid(mpirun, &status, WNOHANG) == 0) {
    // There is no deadline, since the ranks may need any time to write their files.
    const int number = sigwaitinfo(&awaited, nullptr);
    if (number == SIGUSR1) kill(mpirun, SIGUSR1);
    // mpirun passes SIGUSR2 on, and the ranks end in order. A second Ctrl-C ends them at once.
    if (number > 0 && number != SIGCHLD && number != SIGUSR1)
      kill(mpirun, interruptions++ > 0 && number == SIGINT ? SIGTERM : SIGUSR2);
  }
  const int code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  if (code == kExitDone || code == kExitBadInput) return code;
  if (interruptions > 0) fail("interrupted before the run could end in order");
  if (code > 128)
    fail("the engine died: a rank or mpirun was ended by signal {} ({})", code - 128, strsignal(code - 128));
  return kExitFailure;
}

void hand_over(const std::string& program, Words words) {
  std::vector<std::string> command = {sibling_program(program)};
  command.insert(command.end(), words.begin(), words.end());
  execute(command);
  if (errno == ENOENT)
    fail("this needs {}, which is not installed with the engine alone; 'spikehelm doctor' says how to get it",
         program);
  fail("{}: cannot be started: {}", command[0], std::strerror(errno));
}

}  // namespace spikehelm::cli
