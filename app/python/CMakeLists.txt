find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(_engine NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS ${sources})
spikehelm_own_headers(_engine)
spikehelm_warnings(_engine)
target_link_libraries(_engine PRIVATE spikehelm_session spikehelm_toml)
# The engine's symbols must not meet those of other modules in the interpreter.
target_link_options(_engine PRIVATE -Wl,--exclude-libs,ALL)
set_target_properties(_engine PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS _engine LIBRARY DESTINATION spikehelm COMPONENT python EXCLUDE_FROM_ALL)
# This is how PyNN finds a back end by its name.
install(FILES pynn_entry/__init__.py DESTINATION pyNN/spikehelm COMPONENT python EXCLUDE_FROM_ALL)

# The build folder has the whole package under python/, for the tests.
set(package ${PROJECT_BINARY_DIR}/python/spikehelm)
set_target_properties(_engine PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/spikehelm spikehelm/*.py)
foreach(name ${modules} pynn)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/spikehelm/${name} ${package}/${name} SYMBOLIC)
endforeach()
