spikehelm_library(plot PUBLIC spikehelm_store)
