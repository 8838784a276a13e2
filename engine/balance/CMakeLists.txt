spikehelm_library(balance SOURCES knapsack.cpp placement.cpp PUBLIC spikehelm_network)

find_path(METIS_INCLUDE_DIR metis.h REQUIRED)
find_library(METIS_LIBRARY metis REQUIRED)
spikehelm_library(rebalance
  SOURCES cost_model.cpp curve.cpp diagnosis.cpp graph.cpp pace.cpp policy.cpp refine.cpp strategies.cpp
          workload.cpp
  PUBLIC spikehelm_balance
  PRIVATE ${METIS_LIBRARY})
target_include_directories(spikehelm_rebalance SYSTEM PRIVATE ${METIS_INCLUDE_DIR})
