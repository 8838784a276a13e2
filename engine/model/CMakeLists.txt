spikehelm_library(model PUBLIC spikehelm_base)
