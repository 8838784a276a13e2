# Plain values and pure functions, with no MPI, so that the window may use them too.
spikehelm_library(machine PUBLIC spikehelm_protocol PRIVATE nlohmann_json::nlohmann_json)
