find_package(Python3 REQUIRED COMPONENTS Interpreter)
foreach(suite completion doctor install)
  spikehelm_add_test(${suite} Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${suite}_check.py)
  set_property(TEST ${suite} APPEND PROPERTY ENVIRONMENT SPIKEHELM_CMAKE=${CMAKE_COMMAND})
endforeach()

add_library(mock_driver SHARED mock_driver.cpp)
set_target_properties(mock_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
