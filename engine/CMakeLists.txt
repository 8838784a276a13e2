add_subdirectory(base)
add_subdirectory(model)
add_subdirectory(kernel)
add_subdirectory(network)
add_subdirectory(balance)
add_subdirectory(cpu)
add_subdirectory(cuda)
add_subdirectory(planning)
add_subdirectory(collective)

# Frames and commands: the only part of the engine that the relay and the window may use.
spikehelm_library(protocol
  SOURCES steering/command.cpp steering/outcome.cpp telemetry/columns.cpp telemetry/message.cpp
          telemetry/construction.cpp telemetry/recording.cpp
  PUBLIC spikehelm_base spikehelm_collective
  PRIVATE nlohmann_json::nlohmann_json)

spikehelm_library(steering SOURCES steering/script.cpp steering/signals.cpp PUBLIC spikehelm_protocol)
spikehelm_library(telemetry
  SOURCES telemetry/progress.cpp telemetry/relay_feed.cpp telemetry/relay_process.cpp
          telemetry/spike_statistics.cpp telemetry/tally.cpp
  PUBLIC spikehelm_protocol spikehelm_balance)

add_subdirectory(machine)
add_subdirectory(comm)
add_subdirectory(laboratory)
add_subdirectory(results)
add_subdirectory(checkpoint)
add_subdirectory(trace)
add_subdirectory(io)
add_subdirectory(schedule)
