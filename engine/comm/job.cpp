#include "engine/comm/job.h"

#include <fcntl.h>
#include <unistd.h>

#include <optional>
#include <string>
#include <vector>

#include "engine/base/error.h"
#include "engine/base/text.h"

namespace spikehelm {
namespace {

std::optional<double> number_in(const char* variable) {
  const char* const text = std::getenv(variable);
  return text != nullptr ? parse_number(text) : std::nullopt;
}

// Slurm gives higher numbers to a batch script and to the shell of salloc.
bool inside_slurm_step() {
  constexpr double kFirstSpecialStep = 0xFFFFFFF0;
  return number_in("SLURM_STEP_ID").value_or(kFirstSpecialStep) < kFirstSpecialStep;
}

bool has_terminal() {
  const int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
  if (terminal >= 0) close(terminal);
  return terminal >= 0;
}

// A later srun inherits SLURM_PTY_PORT, but gives its tasks no terminal. And only an interactive shell takes
// its commands out of the task's process group.
bool typed_into_slurm_shell() {
  return number_in("SLURM_PTY_PORT") && has_terminal() && number_in("SLURM_TASK_PID") != getpgrp();
}

// The innermost launcher counts: an mpirun may start its daemons through srun.
std::optional<double> launched_tasks() {
  if (const auto tasks = number_in("OMPI_COMM_WORLD_SIZE")) return tasks;
  if (inside_slurm_step() && typed_into_slurm_shell()) return 1;
  if (const auto tasks = number_in("PMI_SIZE")) return tasks;
  if (!inside_slurm_step()) return std::nullopt;
  const auto of_step = number_in("SLURM_STEP_NUM_TASKS");
  return of_step ? of_step : number_in("SLURM_NTASKS");
}

}  // namespace

bool inside_mpi_job() {
  if (number_in("OMPI_COMM_WORLD_SIZE")) return true;
  if (const auto tasks = launched_tasks()) return *tasks > 1;
  return inside_slurm_step() || number_in("PMIX_RANK") || number_in("PMI_RANK");
}

void leave_job_step() {
  std::vector<std::string> names = {"SLURM_STEP_ID", "SLURM_STEPID"};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    for (const char* start : {"PMI_", "PMIX_RANK=", "PMIX_NAMESPACE=", "PMIX_SERVER_", "PMIX_DSTORE_"}) {
      if (text.starts_with(start)) names.emplace_back(text.substr(0, text.find('=')));
    }
  }
  for (const std::string& name : names) unsetenv(name.c_str());
}

void check_world_size(uint32_t ranks) {
  const double tasks = launched_tasks().value_or(0);
  if (tasks <= ranks) return;
  refuse(
      "the launcher started {} tasks, but MPI joined only {}, so the tasks would each repeat the whole job. "
      "Use 'srun --mpi=pmix' or the mpirun of the MPI that 'spikehelm doctor' names, or start one task with "
      "--ranks {}",
      tasks, ranks, tasks);
}

}  // namespace spikehelm
