cmake_minimum_required(VERSION 3.22)
# C is enabled because the packages of ParaView and HDF5 look for it.
project(Spikehelm VERSION 0.1.0 LANGUAGES C CXX)

option(SPIKEHELM_DESKTOP "Build the Catalyst relay, the steering client and the window" ON)
option(SPIKEHELM_TESTS "Build the tests and microbenchmarks (needs Qt Test)" ${SPIKEHELM_DESKTOP})
option(SPIKEHELM_PYTHON "Build the Python package, for the interpreter Python_EXECUTABLE (needs nanobind)" OFF)
option(SPIKEHELM_WATCH "Build 'spikehelm watch' and its tap (needs libdw)" ON)
option(SPIKEHELM_CUDA "Build for NVIDIA GPUs, if nvcc is found" ON)
option(SPIKEHELM_WERROR "Treat compiler warnings in the product's source as errors" OFF)
set(SPIKEHELM_SANITIZE "" CACHE STRING "Sanitizers to build with, as in address,undefined")

include(cmake/Toolchain.cmake)
include(cmake/Cuda.cmake)

add_subdirectory(engine)
if(SPIKEHELM_DESKTOP)
  include(cmake/Desktop.cmake)
  add_subdirectory(catalyst)
  add_subdirectory(ui)
endif()
add_subdirectory(app)
add_subdirectory(packaging)

if(SPIKEHELM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
