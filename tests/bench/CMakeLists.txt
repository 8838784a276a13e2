find_package(benchmark REQUIRED)
add_executable(spikehelm-microbench microbench.cpp)
target_link_libraries(spikehelm-microbench PRIVATE spikehelm_schedule benchmark::benchmark)
set_target_properties(spikehelm-microbench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_library(spikehelm-slow-link MODULE slow_link.cpp)
target_link_libraries(spikehelm-slow-link PRIVATE spikehelm_comm)
set_target_properties(spikehelm-slow-link PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
