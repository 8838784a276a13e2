spikehelm_library(balance SOURCES knapsack.cpp placement.cpp PUBLIC spikehelm_network)
