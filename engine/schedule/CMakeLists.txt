spikehelm_library(backends SOURCES backend_choice.cpp PUBLIC spikehelm_cpu spikehelm_cuda)

spikehelm_library(schedule
  SOURCES advisor.cpp alarm.cpp balancer.cpp checkpointer.cpp probes.cpp resumption.cpp
          changeover.cpp controller.cpp controller_commands.cpp dry_run.cpp executor.cpp memory_guard.cpp memory_watch.cpp monitor.cpp
          plan.cpp run.cpp simulator.cpp tracer.cpp
  PUBLIC spikehelm_rebalance spikehelm_comm spikehelm_backends spikehelm_io spikehelm_laboratory spikehelm_load spikehelm_planning
         spikehelm_steering spikehelm_telemetry)
