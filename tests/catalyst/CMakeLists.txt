add_library(catalyst_stage STATIC stage.cpp)
target_link_libraries(catalyst_stage PUBLIC spikehelm_link spikehelm_wire Qt6::Core)

spikehelm_test(wire LIBRARIES catalyst_stage spikehelm_relay)
spikehelm_test(link LIBRARIES catalyst_stage)
add_dependencies(link_test spikehelm-relay spikehelm-steer)

foreach(name access restart)
  spikehelm_test(${name} LIBRARIES catalyst_stage)
  add_dependencies(${name}_test spikehelm spikehelm-relay spikehelm-steer)
endforeach()

add_executable(spikehelm-crowd crowd.cpp)
target_link_libraries(spikehelm-crowd PRIVATE catalyst_stage)
set_target_properties(spikehelm-crowd PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
spikehelm_test(soak)
add_dependencies(soak_test spikehelm spikehelm-relay spikehelm-steer spikehelm-crowd)

add_library(early_thread SHARED early_thread.cpp)
add_dependencies(link_test early_thread)
target_compile_definitions(link_test PRIVATE EARLY_THREAD="$<TARGET_FILE:early_thread>")
