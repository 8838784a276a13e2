add_subdirectory(base)
add_subdirectory(model)

# Frames and commands: the only part of the engine that the relay and the window may use.
spikehelm_library(protocol
  SOURCES steering/command.cpp steering/outcome.cpp telemetry/columns.cpp telemetry/message.cpp
          telemetry/recording.cpp
  PUBLIC spikehelm_base
  PRIVATE nlohmann_json::nlohmann_json)
