# Plain values and pure functions, with no MPI, so that the window may use them too.
spikehelm_library(collective SOURCES algorithms.cpp contents.cpp link_model.cpp schedule.cpp PUBLIC spikehelm_base)
