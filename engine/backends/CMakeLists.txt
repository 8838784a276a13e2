add_subdirectory(cpu)
add_subdirectory(cuda)
spikehelm_library(backends PUBLIC spikehelm_cpu spikehelm_cuda)
