spikehelm_library(simulation
  PUBLIC spikehelm_backends spikehelm_balance spikehelm_comm
  PRIVATE nlohmann_json::nlohmann_json)
