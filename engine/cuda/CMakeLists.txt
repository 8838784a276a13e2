spikehelm_library(cuda SOURCES footprint.cpp PUBLIC spikehelm_network)
