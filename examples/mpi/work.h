// What the example programs share. Build one with: mpicc -g -O2 imbalance.c -o imbalance
#pragma once

#include <mpi.h>
#include <stdlib.h>
#include <time.h>

static inline double argument(int argc, char** argv, int place, double otherwise) {
  return place < argc ? strtod(argv[place], NULL) : otherwise;
}

static inline double cpu_ms(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return 1e3 * (double)time.tv_sec + 1e-6 * (double)time.tv_nsec;
}

// Stands for so much computing. With WORK_ASLEEP set it sleeps instead, so that many ranks fit on a laptop.
static inline void work(double ms) {
  if (getenv("WORK_ASLEEP") != NULL) {
    const long ns = (long)(1e6 * ms);
    nanosleep(&(struct timespec){ns / 1000000000, ns % 1000000000}, NULL);
    return;
  }
  for (const double end = cpu_ms() + ms; cpu_ms() < end;) continue;
}
