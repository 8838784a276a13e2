find_package(CLI11 REQUIRED)
spikehelm_library(arguments PUBLIC spikehelm_base PRIVATE CLI11::CLI11)
