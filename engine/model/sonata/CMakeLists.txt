spikehelm_library(sonata
  SOURCES config.cpp edge_values.cpp edges.cpp elements.cpp hdf5_group.cpp inputs.cpp node_sets.cpp nodes.cpp
          reading.cpp reports.cpp sonata_model.cpp spike_input.cpp table.cpp
  PUBLIC spikehelm_model
  PRIVATE spikehelm_hdf5)
