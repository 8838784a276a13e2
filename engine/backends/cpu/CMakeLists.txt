spikehelm_library(cpu PUBLIC spikehelm_network)
