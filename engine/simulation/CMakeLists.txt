spikehelm_library(simulation
  PUBLIC spikehelm_backends spikehelm_balance spikehelm_laboratory
  PRIVATE nlohmann_json::nlohmann_json)
