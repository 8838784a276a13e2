spikehelm_program(spikehelm-steer SOURCES follow.cpp main.cpp
  LIBRARIES spikehelm_link spikehelm_steering_help spikehelm_tunnel nlohmann_json::nlohmann_json)
