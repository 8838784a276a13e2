find_package(Qt6 REQUIRED COMPONENTS Test)
# Qt would define each test's folders as macros, which neither a precompiled header nor ccache can share.
set_target_properties(Qt6::Test PROPERTIES INTERFACE_COMPILE_DEFINITIONS QT_TESTLIB_LIB)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/test-engines)
find_program(XVFB_RUN xvfb-run)

# The tests' own code need not be fast, and takes long to optimise.
set(test_optimisation -O1)
if(SPIKEHELM_SANITIZE)
  set(test_optimisation -O0)
endif()

add_compile_options(${test_optimisation})
include_directories(${PROJECT_SOURCE_DIR})

find_program(MOLD mold)
if(MOLD AND NOT SPIKEHELM_SANITIZE)
  add_link_options(-fuse-ld=mold)
endif()

# QTest includes more where Qt's widgets are linked, so those tests need a precompiled header of their own.
set(test_headers <QJsonArray> <QJsonDocument> <QJsonObject> <QProcess> <QTemporaryDir> <QTest> <random>)
spikehelm_precompile(precompiled_test HEADERS ${test_headers} LIBRARIES Qt6::Test)
if(SPIKEHELM_DESKTOP)
  spikehelm_precompile(precompiled_window_test HEADERS ${test_headers} ${SPIKEHELM_WIDGET_HEADERS}
                       LIBRARIES Qt6::Test Qt6::Widgets)
endif()

# spikehelm_add_test(NAME COMMAND...) registers a test program. It finds the programs in $SPIKEHELM_BIN and the
# checkout in $SPIKEHELM_SOURCE. Tests run side by side, so each has its own registry of engines.
# CTest shows it as skipped if it exits with 77, or if Qt Test skipped a part and none failed.
function(spikehelm_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set(environment SPIKEHELM_BIN=${PROJECT_BINARY_DIR}/bin SPIKEHELM_SOURCE=${PROJECT_SOURCE_DIR}
                  SPIKEHELM_REGISTRY=${PROJECT_BINARY_DIR}/test-engines/${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77
    SKIP_REGULAR_EXPRESSION "Totals: [0-9]+ passed, 0 failed, [1-9][0-9]* skipped")
endfunction()

# spikehelm_test(NAME [DISPLAY] [SOURCES ...] LIBRARIES ...) builds NAME_test.cpp, a Qt Test.
# DISPLAY runs it on an X server of its own.
function(spikehelm_test name)
  cmake_parse_arguments(arg "DISPLAY" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name}_test ${name}_test.cpp ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE Qt6::Test fmt::fmt ${arg_LIBRARIES})
  if(arg_LIBRARIES MATCHES "spikehelm_(shell|viewer)|Qt6::Widgets")
    target_precompile_headers(${name}_test REUSE_FROM precompiled_window_test)
  elseif(NOT "Qt6::Network" IN_LIST arg_LIBRARIES) # with which QTest includes still more
    target_precompile_headers(${name}_test REUSE_FROM precompiled_test)
  endif()
  set_target_properties(${name}_test PROPERTIES AUTOMOC ON)
  set(command $<TARGET_FILE:${name}_test>)
  if(arg_DISPLAY)
    list(PREPEND command ${XVFB_RUN} -a -s "-screen 0 1920x1080x24")
  endif()
  spikehelm_add_test(${name} ${command})
endfunction()

add_subdirectory(dynamics)
add_subdirectory(layers)
add_subdirectory(model)
add_subdirectory(toml)
add_subdirectory(sonata)
add_subdirectory(engine)
add_subdirectory(simulation)
add_subdirectory(balance)
add_subdirectory(space)
add_subdirectory(collective)
add_subdirectory(machine)
add_subdirectory(output)
add_subdirectory(trace)
add_subdirectory(system)
add_subdirectory(released)
add_subdirectory(checkpoint)
add_subdirectory(validation)
add_subdirectory(cuda)
add_subdirectory(planning)
if(NOT SPIKEHELM_SANITIZE) # such an engine is too large for a bundle
  add_subdirectory(bundle)
endif()
add_subdirectory(bench)
add_subdirectory(docs)
if(TARGET spikehelm-tap)
  add_subdirectory(watch)
endif()
if(SPIKEHELM_PYTHON)
  add_subdirectory(python)
endif()
if(SPIKEHELM_DESKTOP)
  add_subdirectory(catalyst)
  add_subdirectory(remote)
  add_subdirectory(install)
  add_subdirectory(ui)
endif()
