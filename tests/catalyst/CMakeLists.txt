add_library(catalyst_stage STATIC stage.cpp)
target_link_libraries(catalyst_stage PUBLIC spikehelm_link spikehelm_wire Qt6::Core)
target_compile_options(catalyst_stage PRIVATE -O1)

spikehelm_test(wire LIBRARIES catalyst_stage spikehelm_relay)
spikehelm_test(link LIBRARIES catalyst_stage)
add_dependencies(link_test spikehelm-relay spikehelm-steer)
