add_library(relay_harness STATIC relay_harness.cpp)
target_link_libraries(relay_harness PUBLIC spikehelm_link spikehelm_wire Qt6::Core)

spikehelm_test(wire LIBRARIES relay_harness spikehelm_relay)
spikehelm_test(link LIBRARIES relay_harness)
add_dependencies(link_test spikehelm-relay spikehelm-steer)

foreach(name access restart live_rewind)
  spikehelm_test(${name} LIBRARIES relay_harness)
  add_dependencies(${name}_test spikehelm spikehelm-relay spikehelm-steer)
endforeach()

add_executable(spikehelm-crowd crowd.cpp)
target_link_libraries(spikehelm-crowd PRIVATE relay_harness)
set_target_properties(spikehelm-crowd PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
spikehelm_test(soak)
add_dependencies(soak_test spikehelm spikehelm-relay spikehelm-steer spikehelm-crowd)

add_library(early_thread SHARED early_thread.cpp)
add_dependencies(link_test early_thread)
target_compile_definitions(link_test PRIVATE EARLY_THREAD="$<TARGET_FILE:early_thread>")
