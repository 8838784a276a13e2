spikehelm_library(results
  SOURCES comparison.cpp comparison_output.cpp export_rates.cpp export_spikes.cpp export_voltages.cpp
          growing_file.cpp hdf5.cpp journal.cpp node_map.cpp recovery.cpp section_file.cpp spike_reader.cpp
          spike_writer.cpp stored_file.cpp stored_run.cpp text_output.cpp voltage_reader.cpp voltage_writer.cpp
  PUBLIC spikehelm_protocol
  PRIVATE spikehelm_hdf5 nlohmann_json::nlohmann_json)
