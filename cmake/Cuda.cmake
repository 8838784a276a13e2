# One file needs nvcc. A plain command compiles it, as CMake's own CUDA support is tied to toolkits that it knows.
if(SPIKEHELM_CUDA)
  find_program(SPIKEHELM_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
  if(SPIKEHELM_NVCC)
    file(REAL_PATH ${SPIKEHELM_NVCC} nvcc)
    cmake_path(GET nvcc PARENT_PATH SPIKEHELM_CUDA_BIN)
    # Linked statically, so that the program also starts where there is no driver.
    find_library(SPIKEHELM_CUDART cudart_static HINTS ${SPIKEHELM_CUDA_BIN}/.. PATH_SUFFIXES lib64 lib REQUIRED)
  else()
    message(WARNING "nvcc was not found, so this build cannot use a GPU. Set SPIKEHELM_NVCC, or SPIKEHELM_CUDA=OFF.")
  endif()
endif()

# Adds SOURCE to a library, with code for sm_80 and sm_90 and PTX for later GPUs. The target's property PTX names
# that PTX. --fmad=false keeps the arithmetic equal to the CPU's; -lineinfo lets compute-sanitizer name lines;
# warning 1675 is about GCC's pragmas.
function(spikehelm_add_cuda target source)
  cmake_path(GET source STEM stem)
  set(kept ${CMAKE_CURRENT_BINARY_DIR}/nvcc)
  file(MAKE_DIRECTORY ${kept})
  add_custom_command(OUTPUT ${stem}.o BYPRODUCTS ${kept}/${stem}.ptx DEPENDS ${source} DEPFILE ${stem}.d
    COMMAND ${SPIKEHELM_NVCC} -ccbin ${CMAKE_CXX_COMPILER} -std=c++20 -O2 -DNDEBUG -I${PROJECT_SOURCE_DIR}
            -I${PROJECT_BINARY_DIR}/generated
            --fmad=false -lineinfo --expt-relaxed-constexpr -diag-suppress 1675 -Xcompiler -fPIC,-ffp-contract=off
            -arch=compute_80 -code=sm_80,sm_90,compute_80 -Xfatbin -compress-all --keep --keep-dir ${kept}
            "$<$<BOOL:${SPIKEHELM_WERROR}>:--Werror=all-warnings>" -MD -MF ${stem}.d
            -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${stem}.o
    COMMENT "Compiling ${source} with nvcc" COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${stem}.o)
  target_compile_definitions(${target} PRIVATE SPIKEHELM_HAS_CUDA)
  target_link_libraries(${target} PRIVATE ${SPIKEHELM_CUDART} Threads::Threads ${CMAKE_DL_LIBS} rt)
  set_target_properties(${target} PROPERTIES PTX ${kept}/${stem}.ptx)
endfunction()
