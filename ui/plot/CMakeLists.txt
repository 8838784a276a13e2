spikehelm_library(plot PUBLIC spikehelm_store)
add_subdirectory(activity)
