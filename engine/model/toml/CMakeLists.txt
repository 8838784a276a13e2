find_package(tomlplusplus REQUIRED)
spikehelm_library(toml
  SOURCES document.cpp node_ids.cpp scaling.cpp sections.cpp spike_list.cpp synapse_list.cpp
          table_layout.cpp table_reader.cpp toml_file.cpp toml_model.cpp toml_writer.cpp
  PUBLIC spikehelm_model
  PRIVATE tomlplusplus::tomlplusplus)
