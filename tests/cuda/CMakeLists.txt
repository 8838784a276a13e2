spikehelm_test(emulated LIBRARIES spikehelm_backends)
spikehelm_test(cuda_run)

get_target_property(ptx spikehelm_cuda PTX)
if(ptx)
  spikehelm_test(compiled_kernels)
  add_dependencies(compiled_kernels_test spikehelm_cuda)
  target_compile_definitions(compiled_kernels_test PRIVATE PTX_FILE="${ptx}" PTXAS="${SPIKEHELM_CUDA_BIN}/ptxas")
endif()
