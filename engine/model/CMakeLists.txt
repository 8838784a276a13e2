spikehelm_library(model
  SOURCES cells.cpp checks.cpp counts.cpp data_files.cpp distribution.cpp memory_budget.cpp nest_names.cpp
          portable_math.cpp validate.cpp
  PUBLIC spikehelm_base
  PRIVATE nlohmann_json::nlohmann_json)

add_subdirectory(toml)
add_subdirectory(sonata)

spikehelm_library(load
  SOURCES builtin/balanced.cpp builtin/cortex.cpp builtin/cortical.cpp builtin/microcircuit.cpp
          builtin/multi_area.cpp load.cpp recording_choice.cpp
  PUBLIC spikehelm_model
  PRIVATE spikehelm_toml spikehelm_sonata)
