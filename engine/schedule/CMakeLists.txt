spikehelm_library(schedule
  SOURCES controller.cpp controller_commands.cpp monitor.cpp run.cpp simulator.cpp
  PUBLIC spikehelm_balance spikehelm_comm spikehelm_cpu spikehelm_io spikehelm_load spikehelm_steering spikehelm_telemetry)
