spikehelm_library(store PUBLIC spikehelm_protocol Qt6::Widgets)
# GCC 12 vectorises the sums over a sample's rows only at this level.
set_source_files_properties(series.cpp PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
