// Starts the processes behind a command.
#pragma once

#include "engine/base/arguments/options.h"
#include "engine/comm/job.h"

namespace spikehelm::cli {

// This process's arguments, with those that launch_ranks() could not put on its command line.
std::vector<std::string> all_words(int argc, char** argv);

// Whether the user's standard error is a terminal, which a rank behind mpirun cannot see for itself.
bool started_on_terminal();

// Lets MPI start in this process alone, with no daemon.
void prepare_lone_rank();

// Sets the environment for a job on this machine or in its allocation, and returns mpirun and its options.
std::vector<std::string> prepare_mpirun(uint32_t ranks);

// Runs `spikehelm COMMAND WORDS` under mpirun, passes signals on, and returns the exit status.
int launch_ranks(uint32_t ranks, const std::string& command, Words words);

// Replaces this process by another of Spikehelm's programs, whose name begins `command`. For --manual it runs
// the program as a child instead, since more of the page follows.
int run_sibling_program(std::vector<std::string> command, Words words);

}  // namespace spikehelm::cli
