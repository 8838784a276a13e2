# What the relay and its viewers share, and that needs no ParaView.
spikehelm_library(wire PUBLIC spikehelm_protocol PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(spikehelm_wire
  PRIVATE SPIKEHELM_PARAVIEW_VERSION="${ParaView_VERSION_MAJOR}.${ParaView_VERSION_MINOR}")
