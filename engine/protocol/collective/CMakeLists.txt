# Plain values and pure functions, with no MPI, so that the window may use them too.
spikehelm_library(collective PUBLIC spikehelm_base)
