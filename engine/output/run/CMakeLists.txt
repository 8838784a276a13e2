spikehelm_library(run PUBLIC spikehelm_checkpoint PRIVATE nlohmann_json::nlohmann_json)
