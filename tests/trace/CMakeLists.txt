spikehelm_test(trace_layout LIBRARIES spikehelm_trace)

# The first use on a machine builds the trace processor.
add_test(NAME trace_processor COMMAND ${PROJECT_SOURCE_DIR}/scripts/trace-processor --version)
set_tests_properties(trace_processor PROPERTIES TIMEOUT 2400 FIXTURES_SETUP trace_processor)

add_test(NAME trace_exports
         COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/exports_check.py
                 $<TARGET_FILE:spikehelm> ${PROJECT_SOURCE_DIR}/tests/fixtures)
set_tests_properties(trace_exports PROPERTIES TIMEOUT 600 FIXTURES_REQUIRED trace_processor)
