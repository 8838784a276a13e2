spikehelm_library(backends SOURCES backend_choice.cpp PUBLIC spikehelm_cpu spikehelm_cuda)

spikehelm_library(schedule
  SOURCES controller.cpp controller_commands.cpp dry_run.cpp memory_guard.cpp monitor.cpp run.cpp simulator.cpp
  PUBLIC spikehelm_balance spikehelm_comm spikehelm_backends spikehelm_io spikehelm_load spikehelm_planning
         spikehelm_steering spikehelm_telemetry)
