spikehelm_library(cuda
  SOURCES build/block_tables.cpp build/device_rows.cpp build/host_rows.cpp build/lengths.cpp build/routes.cpp
          build/row_index.cpp build/row_plan.cpp build/wiring.cpp cuda_backend.cpp device/emulated_device.cpp
          device/no_cuda.cpp footprint.cpp run/device_post.cpp run/holding.cpp run/inputs.cpp run/meter.cpp
          run/stepper.cpp
  PUBLIC spikehelm_network)
if(SPIKEHELM_CUDA AND SPIKEHELM_NVCC)
  spikehelm_add_cuda(spikehelm_cuda device/cuda_device.cu)
endif()
