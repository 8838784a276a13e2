// What a launcher such as mpirun or srun says of this process, in its environment.
#pragma once

#include <cstdint>

namespace spikehelm {

// Whether this process is to join the other tasks of a launcher. One that was typed into a shell from
// `srun --pty` is not, nor is the only task of a Slurm step.
bool inside_mpi_job();

// Clears the variables of a surrounding Slurm step, so that MPI does not try to join that step.
void leave_job_step();

// Throws InputError if the launcher has started more tasks than MPI has joined.
void check_world_size(uint32_t ranks);

}  // namespace spikehelm
