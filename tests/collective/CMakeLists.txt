spikehelm_test(schedule LIBRARIES spikehelm_collective)
spikehelm_test(recognition LIBRARIES spikehelm_collective)
spikehelm_test(laboratory LIBRARIES spikehelm_protocol)

add_library(count_sends MODULE count_sends.cpp)
target_link_libraries(count_sends PRIVATE spikehelm_comm)
spikehelm_test(exchange LIBRARIES spikehelm_protocol)
add_dependencies(exchange_test count_sends)
target_compile_definitions(exchange_test PRIVATE COUNT_SENDS="$<TARGET_FILE:count_sends>")

if(SPIKEHELM_PYTHON AND SPIKEHELM_DESKTOP AND SPIKEHELM_WATCH)
  spikehelm_add_test(exercises ${Python_EXECUTABLE} -B -m pytest --quiet --tb=short -p no:cacheprovider
                     ${CMAKE_CURRENT_SOURCE_DIR}/exercises_test.py)
endif()
