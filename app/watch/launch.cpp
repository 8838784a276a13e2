#include "app/watch/launch.h"

#include <sys/resource.h>

#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/protocol/tap_wire.h"

namespace spikehelm::watch {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLibrary = "libspikehelm-tap.so";

std::vector<std::string> environment_for(const fs::path& tap, const std::string& contact,
                                         bool monitors_library) {
  std::map<std::string, std::string> added = {{tap::kVariable, contact}};
  const auto add_to_list = [&](const char* name, const fs::path& item, char separator) {
    const char* const given = std::getenv(name);
    added[name] = given != nullptr && *given != 0 ? given + (separator + item.string()) : item.string();
  };
  add_to_list("LD_PRELOAD", tap / kLibrary, ':');
  add_to_list("OMPI_MCA_mca_base_envar_file_prefix", tap / "forward.conf", ',');
  if (monitors_library) added["OMPI_MCA_pml_monitoring_enable"] = "1";

  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!added.contains(std::string(*entry, std::strcspn(*entry, "=")))) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : added) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

}  // namespace

bool may_span_machines(const std::vector<std::string>& command) {
  const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
  const auto names_hosts = [](const std::string& word) {
    const std::string_view option =
        std::string_view(word).substr(std::min(word.find_first_not_of('-'), word.size()));
    if (option.size() == word.size()) return fs::path(word).filename() == "srun";
    return option == "H" || option.starts_with("host") || option.starts_with("machinefile") ||
           option.starts_with("default-hostfile") || option.starts_with("rankfile");
  };
  return std::ranges::any_of(std::array{"SLURM_JOB_ID", "PBS_NODEFILE", "LSB_JOBID", "PE_HOSTFILE"},
                             is_set) ||
         std::ranges::any_of(command, names_hosts);
}

fs::path find_tap() {
  const fs::path folder = fs::weakly_canonical(sibling_program("../lib/spikehelm"));
  if (!fs::exists(folder / kLibrary))
    fail("{} is missing; the tap is built only with Open MPI", (folder / kLibrary).string());
  if (folder.string().find_first_of(" :,") != std::string::npos)
    fail("{}: nothing can be preloaded from a path with a space, a colon or a comma", folder.string());
  return folder;
}

Program::Program(const std::vector<std::string>& command, const fs::path& tap, const std::string& contact,
                 bool monitors_library)
    : process_(command, {.input = STDIN_FILENO,
                         .inherits_signal_mask = true,
                         .environment = environment_for(tap, contact, monitors_library)}) {
  // These come after the start, so that the program does not inherit them.
  process_.detach();  // no failure of ours may end it
  sigemptyset(&passed_on_);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2})
    sigaddset(&passed_on_, number);
  sigprocmask(SIG_BLOCK, &passed_on_, nullptr);
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

std::optional<ProcessExit> Program::ended() const {
  const timespec at_once{};
  // What the terminal sends has reached the program too.
  for (siginfo_t signal{}; sigtimedwait(&passed_on_, &signal, &at_once) > 0;) {
    if (signal.si_code != SI_KERNEL) process_.send_signal(signal.si_signo);
  }
  return process_.ended();
}

}  // namespace spikehelm::watch
