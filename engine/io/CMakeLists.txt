spikehelm_library(io
  SOURCES report.cpp run_folder.cpp
  PUBLIC spikehelm_telemetry spikehelm_steering spikehelm_checkpoint
  PRIVATE nlohmann_json::nlohmann_json)
