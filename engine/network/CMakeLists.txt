spikehelm_library(network PUBLIC spikehelm_model spikehelm_protocol)

# These files may hold only templates over their own lane type. Any function that they shared with other
# files could be linked in its wide form, and would then crash older processors.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(kernels_sse4.cpp PROPERTIES COMPILE_OPTIONS -msse4.1)
  set_source_files_properties(kernels_avx2.cpp PROPERTIES COMPILE_OPTIONS -mavx2)
  set_source_files_properties(kernels_avx512.cpp PROPERTIES COMPILE_OPTIONS "-mavx512bw;-mavx512dq;-mavx512vl")
  set_source_files_properties(kernels_sse4.cpp kernels_avx2.cpp kernels_avx512.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
else()
  set_source_files_properties(kernels_sse4.cpp kernels_avx2.cpp kernels_avx512.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
