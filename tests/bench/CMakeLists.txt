find_package(benchmark REQUIRED)
add_compile_options(-O2) # unlike the tests, these are timed
add_executable(spikehelm-microbench microbench.cpp)
target_link_libraries(spikehelm-microbench PRIVATE spikehelm_simulation spikehelm_formats benchmark::benchmark)
set_target_properties(spikehelm-microbench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_library(spikehelm-slow-link MODULE slow_link.cpp)
target_link_libraries(spikehelm-slow-link PRIVATE spikehelm_comm)
set_target_properties(spikehelm-slow-link PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

if(SPIKEHELM_DESKTOP)
  add_executable(spikehelm-window-bench window_bench.cpp)
  target_link_libraries(spikehelm-window-bench PRIVATE spikehelm_viewer Qt6::Test)
  set_target_properties(spikehelm-window-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

if(SPIKEHELM_DESKTOP)
  add_executable(spikehelm-scrub-bench scrub_bench.cpp)
  target_link_libraries(spikehelm-scrub-bench PRIVATE spikehelm_viewer)
  set_target_properties(spikehelm-scrub-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()
