find_package(Qt6 REQUIRED COMPONENTS Test)
find_program(XVFB_RUN xvfb-run)

# spikehelm_test(NAME [DISPLAY] [SOURCES ...] LIBRARIES ...) builds NAME_test.cpp, a Qt Test.
# DISPLAY runs it on an X server of its own. Tests find the programs in $SPIKEHELM_BIN and the checkout in
# $SPIKEHELM_SOURCE.
function(spikehelm_test name)
  cmake_parse_arguments(arg "DISPLAY" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name}_test ${name}_test.cpp ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE Qt6::Test ${arg_LIBRARIES})
  target_compile_options(${name}_test PRIVATE -O1)
  set_target_properties(${name}_test PROPERTIES AUTOMOC ON)
  set(command $<TARGET_FILE:${name}_test>)
  if(arg_DISPLAY)
    list(PREPEND command ${XVFB_RUN} -a -s "-screen 0 1920x1080x24")
  endif()
  add_test(NAME ${name} COMMAND ${command})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600
    ENVIRONMENT "SPIKEHELM_BIN=${PROJECT_BINARY_DIR}/bin;SPIKEHELM_SOURCE=${PROJECT_SOURCE_DIR}")
endfunction()

add_subdirectory(model)
add_subdirectory(toml)
add_subdirectory(sonata)
add_subdirectory(engine)
add_subdirectory(output)
add_subdirectory(system)
add_subdirectory(validation)
add_subdirectory(bench)
if(SPIKEHELM_DESKTOP)
  add_subdirectory(catalyst)
  add_subdirectory(ui)
endif()
