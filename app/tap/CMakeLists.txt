# The library that `spikehelm watch` preloads. It goes into other people's programs, so it links neither MPI nor any
# library of ours, and exports only the functions that it intercepts.
set(declarations ${CMAKE_CURRENT_BINARY_DIR}/mpi_declarations.c)
file(CONFIGURE OUTPUT ${declarations} CONTENT "#include <mpi.h>\n#ifdef OPEN_MPI\nis_open_mpi\n#endif\n")
list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
execute_process(COMMAND ${CMAKE_C_COMPILER} -E -P ${includes} ${declarations} OUTPUT_VARIABLE text
                COMMAND_ERROR_IS_FATAL ANY)
if(NOT text MATCHES is_open_mpi)
  message(STATUS "This MPI is not Open MPI, so there is no tap for 'spikehelm watch'")
  return()
endif()

# mpi_functions.inc has a line for each function of mpi.h, with the number of its arguments. It leaves out those that
# need no MPI_Init, because mpi4py and others look them up to learn whether MPI is loaded.
string(REGEX REPLACE "[][;]" " " text "${text}")
string(REGEX MATCHALL "(int|double) +PMPI_[A-Za-z0-9_]+ *\\([^)]*\\)" functions "${text}")
set(lines "")
foreach(function IN LISTS functions)
  string(REGEX MATCH "PMPI_([A-Za-z0-9_]+)" name "${function}")
  set(name ${CMAKE_MATCH_1})
  string(REGEX MATCHALL "," commas "${function}")
  list(LENGTH commas count)
  if(NOT function MATCHES "\\( *void *\\)")
    math(EXPR count "${count} + 1")
  endif()
  if(name STREQUAL Pcontrol)
    list(APPEND lines "TAP_VARIADIC(${name})")
  elseif(NOT name MATCHES "^T_|_c2f$|_f2c$|^(Get_version|Get_library_version|Initialized|Finalized)$")
    list(APPEND lines "TAP_FUNCTION(${name}, ${count})")
  endif()
endforeach()
list(REMOVE_DUPLICATES lines)
list(JOIN lines "\n" lines)
file(CONFIGURE OUTPUT generated/mpi_functions.inc CONTENT "${lines}\n")

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(spikehelm-tap MODULE ${sources})
spikehelm_own_headers(spikehelm-tap)
spikehelm_warnings(spikehelm-tap)
target_include_directories(spikehelm-tap PRIVATE $<TARGET_PROPERTY:spikehelm_protocol,INTERFACE_INCLUDE_DIRECTORIES>)
target_include_directories(spikehelm-tap SYSTEM PRIVATE ${MPI_C_INCLUDE_DIRS} ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_compile_definitions(spikehelm-tap PRIVATE OMPI_SKIP_MPICXX OMPI_WANT_MPI_INTERFACE_WARNING=0)
target_compile_options(spikehelm-tap PRIVATE -fvisibility=hidden -ftls-model=initial-exec -fno-sanitize=all
                       -Wno-deprecated-declarations)
target_link_libraries(spikehelm-tap PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(spikehelm-tap PRIVATE -static-libstdc++ -fno-sanitize=all -Wl,--no-undefined
                    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(spikehelm-tap PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/spikehelm)

# With this file of options, mpirun preloads the tap on other nodes too.
configure_file(forward.conf ${PROJECT_BINARY_DIR}/lib/spikehelm/forward.conf COPYONLY)
