find_package(benchmark REQUIRED)
add_executable(spikehelm-microbench microbench.cpp)
target_link_libraries(spikehelm-microbench PRIVATE spikehelm_cpu spikehelm_comm spikehelm_load benchmark::benchmark)
set_target_properties(spikehelm-microbench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
