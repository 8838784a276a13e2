# These drive only the finished programs and others' (pvpython, sshd, mpirun), so they need no compiler.
find_program(PYTHON3 python3 REQUIRED)
foreach(name catalyst_script paraview_live ssh two_hosts)
  spikehelm_add_test(${name} ${PYTHON3} -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
endforeach()
