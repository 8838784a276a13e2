foreach(suite exact edges)
  spikehelm_test(${suite})
  add_dependencies(${suite}_test spikehelm)
endforeach()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(quick Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/validate.py --quick)
add_test(NAME statistics COMMAND ${quick} --seeds 3)
add_test(NAME statistics_notice_weaker_inhibition COMMAND ${quick} --seeds 2 --inhibition 0.9)
set_tests_properties(statistics statistics_notice_weaker_inhibition PROPERTIES
  TIMEOUT 600 ENVIRONMENT SPIKEHELM_BIN=${PROJECT_BINARY_DIR}/bin)
set_tests_properties(statistics_notice_weaker_inhibition PROPERTIES
  PASS_REGULAR_EXPRESSION "microcircuit.*DIFFERS: rate_hz.*brunel[^\n]*DIFFERS: rate_hz")
