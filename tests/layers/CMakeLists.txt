spikehelm_add_test(layers ${PROJECT_SOURCE_DIR}/scripts/python test -B -m pytest -q -p no:cacheprovider
                   ${CMAKE_CURRENT_SOURCE_DIR}/layers_test.py)
