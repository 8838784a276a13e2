# Compiler settings, and the functions that declare the product's targets.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Programs are compiled as libraries are, so that both can use one precompiled header.
set(CMAKE_CXX_COMPILE_OPTIONS_PIE -fPIC)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Paths are hashed relative to the checkout, so that checkouts share one cache. Without the sloppiness, ccache
  # keeps nothing that uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_DEPEND=1 CCACHE_INODECACHE=1
      CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE_PROGRAM})
endif()

# Contraction to FMA would make the spikes depend on the processor.
add_compile_options(-ffp-contract=off -fno-semantic-interposition)
if(SPIKEHELM_SANITIZE)
  add_compile_options(-fsanitize=${SPIKEHELM_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")
  add_link_options(-fsanitize=${SPIKEHELM_SANITIZE})
endif()

function(spikehelm_warnings target)
  # GCC 12 reports overlaps that do not exist inside std::string under -Wrestrict (GCC bug 105329).
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                         $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict> $<$<BOOL:${SPIKEHELM_WERROR}>:-Werror>)
endfunction()

# spikehelm_precompile(NAME HEADERS ... LIBRARIES ...) makes NAME, whose precompiled header other targets reuse.
# It may hold only other people's headers, so that no change of ours makes it stale.
function(spikehelm_precompile name)
  cmake_parse_arguments(arg "" "" "HEADERS;LIBRARIES" ${ARGN})
  file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE fmt::fmt ${arg_LIBRARIES})
  target_precompile_headers(${name} PRIVATE
    <algorithm> <array> <atomic> <bit> <chrono> <cmath> <cstring> <deque> <filesystem> <functional> <map> <memory>
    <mutex> <numeric> <optional> <set> <span> <string> <thread> <variant> <vector> <fmt/core.h> ${arg_HEADERS})
  spikehelm_warnings(${name})
endfunction()

# The precompiled header of the product's targets. A folder whose code uses Qt names another.
set(spikehelm_precompiled precompiled_standard)

# Lets a target include the present folder's headers, by their path in the checkout. A link to the folder is all that
# its include path holds, so it cannot include a folder that it does not link.
function(spikehelm_own_headers target)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  string(REPLACE / - name ${folder})
  set(link ${PROJECT_BINARY_DIR}/include/${name}/${folder})
  cmake_path(GET link PARENT_PATH parent)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${link} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${PROJECT_BINARY_DIR}/include/${name})
endfunction()

# spikehelm_library(NAME [SOURCES ...] [PUBLIC libraries] [PRIVATE libraries]) makes spikehelm_NAME. Without SOURCES it
# has all of the present folder's.
function(spikehelm_library name)
  cmake_parse_arguments(arg "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  if(NOT arg_SOURCES)
    file(GLOB arg_SOURCES CONFIGURE_DEPENDS *.cpp)
  endif()
  add_library(spikehelm_${name} STATIC ${arg_SOURCES})
  spikehelm_own_headers(spikehelm_${name})
  target_link_libraries(spikehelm_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  target_precompile_headers(spikehelm_${name} REUSE_FROM ${spikehelm_precompiled})
  spikehelm_warnings(spikehelm_${name})
endfunction()

# spikehelm_program(NAME SOURCES ... LIBRARIES ...) makes bin/NAME.
function(spikehelm_program name)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${arg_SOURCES})
  spikehelm_own_headers(${name})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  target_precompile_headers(${name} REUSE_FROM ${spikehelm_precompiled})
  spikehelm_warnings(${name})
endfunction()

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(MPI REQUIRED COMPONENTS C)
spikehelm_precompile(precompiled_standard)

# One rank lays a file out and the others fill it with plain writes, so the serial library is enough.
set(HDF5_PREFER_PARALLEL OFF)
find_package(HDF5 REQUIRED COMPONENTS C)
add_library(spikehelm_hdf5 INTERFACE)
target_include_directories(spikehelm_hdf5 SYSTEM INTERFACE ${HDF5_C_INCLUDE_DIRS})
target_link_libraries(spikehelm_hdf5 INTERFACE ${HDF5_C_LIBRARIES})
