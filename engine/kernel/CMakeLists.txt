spikehelm_library(kernel PUBLIC spikehelm_base)
