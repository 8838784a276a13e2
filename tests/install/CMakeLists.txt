find_package(Python3 REQUIRED COMPONENTS Interpreter)
foreach(suite completion doctor install)
  add_test(NAME ${suite} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${suite}_check.py)
  set_tests_properties(${suite} PROPERTIES TIMEOUT 600 ENVIRONMENT
    "SPIKEHELM_BIN=${PROJECT_BINARY_DIR}/bin;SPIKEHELM_CMAKE=${CMAKE_COMMAND};SPIKEHELM_REGISTRY=${PROJECT_BINARY_DIR}/test-engines")
endforeach()

add_library(mock_driver SHARED mock_driver.cpp)
set_target_properties(mock_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
