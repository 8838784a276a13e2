spikehelm_add_test(docs python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/references_check.py -v)
