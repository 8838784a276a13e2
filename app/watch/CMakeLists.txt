find_library(DW_LIBRARY dw REQUIRED)
find_path(DW_INCLUDE_DIR elfutils/libdwfl.h REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
spikehelm_library(collector SOURCES ${sources} PUBLIC spikehelm_protocol
                  PRIVATE nlohmann_json::nlohmann_json ${DW_LIBRARY})
target_include_directories(spikehelm_collector SYSTEM PRIVATE ${DW_INCLUDE_DIR})
spikehelm_program(spikehelm-watch SOURCES main.cpp LIBRARIES spikehelm_collector spikehelm_session)
