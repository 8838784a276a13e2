spikehelm_library(planning
  SOURCES estimate.cpp memory_output.cpp prediction.cpp
  PUBLIC spikehelm_cpu spikehelm_cuda
  PRIVATE nlohmann_json::nlohmann_json)
