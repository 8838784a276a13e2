// An exercise defines one of these functions, with point-to-point calls alone. driver.c calls it.
#pragma once

#include <mpi.h>

// Afterwards every rank has the root's numbers.
void broadcast(int* numbers, int count, int root, MPI_Comm group);

// Afterwards every rank has the sums of all ranks' numbers. The count is a multiple of the number of ranks.
void allreduce(int* numbers, int count, MPI_Comm group);
