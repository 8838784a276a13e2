spikehelm_library(network
  SOURCES network.cpp neurons.cpp poisson.cpp precision.cpp random.cpp routing.cpp row_drawer.cpp row_lengths.cpp
          row_reader.cpp sensitivity.cpp stimuli.cpp synapse_tables.cpp tiling.cpp
  PUBLIC spikehelm_model spikehelm_kernel)
