# These drive only the finished programs and others' (pvpython, sshd, mpirun), so they need no compiler.
find_program(PYTHON3 python3 REQUIRED)
foreach(name catalyst_script paraview_live ssh two_hosts)
  add_test(NAME ${name} COMMAND ${PYTHON3} -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77
    ENVIRONMENT "SPIKEHELM_BIN=${PROJECT_BINARY_DIR}/bin;SPIKEHELM_REGISTRY=${PROJECT_BINARY_DIR}/test-engines")
endforeach()
