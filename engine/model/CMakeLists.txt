spikehelm_library(model
  SOURCES builtin/cortex.cpp builtin/cortical.cpp builtin/microcircuit.cpp builtin/multi_area.cpp checks.cpp
          counts.cpp data_files.cpp distribution.cpp load.cpp portable_math.cpp validate.cpp
  PUBLIC spikehelm_base
  PRIVATE nlohmann_json::nlohmann_json)
