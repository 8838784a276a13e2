spikehelm_library(laboratory SOURCES laboratory.cpp ping_pong.cpp reference.cpp rehearsal.cpp
  PUBLIC spikehelm_comm spikehelm_protocol
  PRIVATE nlohmann_json::nlohmann_json)
