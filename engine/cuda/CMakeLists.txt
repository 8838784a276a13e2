spikehelm_library(cuda
  SOURCES build/block_tables.cpp build/device_rows.cpp build/host_rows.cpp build/lengths.cpp build/routes.cpp
          build/row_index.cpp build/row_plan.cpp build/wiring.cpp cuda_backend.cpp device/cupti_profiler.cpp
          device/emulated_device.cpp device/emulated_grid.cpp device/no_cuda.cpp footprint.cpp run/device_post.cpp
          run/holding.cpp run/inputs.cpp run/meter.cpp run/stepper.cpp
  PUBLIC spikehelm_network)
if(SPIKEHELM_CUDA AND SPIKEHELM_NVCC)
  spikehelm_add_cuda(spikehelm_cuda device/cuda_device.cu)
  set(toolkit ${SPIKEHELM_CUDA_BIN}/.. ${SPIKEHELM_CUDA_BIN}/../extras/CUPTI)
  find_path(SPIKEHELM_CUPTI_INCLUDE cupti.h HINTS ${toolkit} PATH_SUFFIXES include)
  find_library(SPIKEHELM_CUPTI cupti HINTS ${toolkit} PATH_SUFFIXES lib64 lib)
  if(SPIKEHELM_CUPTI_INCLUDE AND SPIKEHELM_CUPTI)
    target_include_directories(spikehelm_cuda SYSTEM PRIVATE ${SPIKEHELM_CUPTI_INCLUDE} ${SPIKEHELM_CUDA_BIN}/../include)
    set_property(SOURCE device/cupti_profiler.cpp PROPERTY COMPILE_DEFINITIONS SPIKEHELM_CUPTI_LIBRARY="${SPIKEHELM_CUPTI}")
  endif()
endif()
