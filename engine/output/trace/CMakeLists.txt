find_path(OTF2_INCLUDE_DIR otf2/otf2.h REQUIRED)
find_library(OTF2_LIBRARY NAMES otf2 open-trace-format2 REQUIRED)

spikehelm_library(trace PUBLIC spikehelm_results PRIVATE ${OTF2_LIBRARY} nlohmann_json::nlohmann_json)
target_include_directories(spikehelm_trace SYSTEM PRIVATE ${OTF2_INCLUDE_DIR})
