foreach(suite currents exact edges edits inputs neurons plastic ports precision)
  spikehelm_test(${suite})
  add_dependencies(${suite}_test spikehelm)
endforeach()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(quick Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/validate.py --quick)
spikehelm_add_test(statistics ${quick} --seeds 3)
spikehelm_add_test(statistics_notice_weaker_inhibition ${quick} --seeds 2 --inhibition 0.9)
set_tests_properties(statistics_notice_weaker_inhibition PROPERTIES
  PASS_REGULAR_EXPRESSION "microcircuit.*DIFFERS: rate_hz.*brunel[^\n]*DIFFERS: rate_hz")
