spikehelm_library(cpu
  SOURCES bundle_plan.cpp cpu_backend.cpp delivery.cpp event_queue.cpp forecast.cpp group.cpp grouping.cpp
          length_table.cpp row_builder.cpp row_index.cpp tile_runner.cpp wiring.cpp worker_pool.cpp
  PUBLIC spikehelm_network spikehelm_balance)
