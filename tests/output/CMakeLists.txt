spikehelm_test(results LIBRARIES spikehelm_io)
add_dependencies(results_test spikehelm)

add_test(NAME libsonata
         COMMAND ${PROJECT_SOURCE_DIR}/scripts/python test ${CMAKE_CURRENT_SOURCE_DIR}/libsonata_check.py
                 $<TARGET_FILE:spikehelm> ${PROJECT_SOURCE_DIR}/tests/fixtures)
set_tests_properties(libsonata PROPERTIES TIMEOUT 600)
