spikehelm_test(schedule LIBRARIES spikehelm_collective)
spikehelm_test(laboratory LIBRARIES spikehelm_collective)

add_library(count_sends MODULE count_sends.cpp)
target_link_libraries(count_sends PRIVATE spikehelm_comm)
spikehelm_test(exchange LIBRARIES spikehelm_protocol)
add_dependencies(exchange_test count_sends)
target_compile_definitions(exchange_test PRIVATE COUNT_SENDS="$<TARGET_FILE:count_sends>")
