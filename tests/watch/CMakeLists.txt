spikehelm_test(collector LIBRARIES spikehelm_collector)

add_executable(spikehelm-synthetic-recording synthetic_recording.cpp)
target_link_libraries(spikehelm-synthetic-recording PRIVATE spikehelm_collector)
set_target_properties(spikehelm-synthetic-recording PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# The programs to watch are built as a user would build them, so they know nothing of us.
set(watched ${PROJECT_BINARY_DIR}/watched)
file(MAKE_DIRECTORY ${watched})
find_program(MPIFORT mpifort REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.c *.f90 ${PROJECT_SOURCE_DIR}/examples/mpi/*.c)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  set(compiler ${MPI_C_COMPILER} -Wall -Wextra -Wno-stringop-overflow -Wno-stringop-overread -pthread
               $<$<BOOL:${SPIKEHELM_WERROR}>:-Werror>)
  if(source MATCHES f90$)
    set(compiler ${MPIFORT})
  endif()
  add_custom_command(OUTPUT ${watched}/${name} DEPENDS ${source} ${PROJECT_SOURCE_DIR}/examples/mpi/work.h
    COMMAND ${compiler} -g -O2 -I${PROJECT_SOURCE_DIR} ${source} -o ${watched}/${name} COMMAND_EXPAND_LISTS VERBATIM)
  list(APPEND programs ${watched}/${name})
endforeach()
add_custom_target(watched_programs ALL DEPENDS ${programs})

if(SPIKEHELM_PYTHON AND SPIKEHELM_DESKTOP)
  spikehelm_add_test(watch ${Python_EXECUTABLE} -B -m pytest --quiet --tb=short -p no:cacheprovider
                     ${CMAKE_CURRENT_SOURCE_DIR}/watch_test.py ${CMAKE_CURRENT_SOURCE_DIR}/engine_test.py)
endif()
