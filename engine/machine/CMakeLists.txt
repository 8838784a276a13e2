# Plain values and pure functions, with no MPI, so that the window may use them too.
spikehelm_library(machine
  SOURCES cut_search.cpp figures.cpp flow.cpp machine.cpp patterns.cpp profile.cpp scaling.cpp spread.cpp
  PUBLIC spikehelm_protocol
  PRIVATE nlohmann_json::nlohmann_json)
