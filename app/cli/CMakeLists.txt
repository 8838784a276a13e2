file(GLOB sources CONFIGURE_DEPENDS *.cpp doctor/*.cpp help/*.cpp results/*.cpp exercise/*.cpp)
spikehelm_program(spikehelm SOURCES ${sources}
  LIBRARIES spikehelm_arguments spikehelm_machine spikehelm_results spikehelm_steering_help
            spikehelm_trace ${CMAKE_DL_LIBS})
set_source_files_properties(doctor/engine_checks.cpp PROPERTIES COMPILE_DEFINITIONS
  SPIKEHELM_BUILT_WITH_CUDA=$<IF:$<AND:$<BOOL:${SPIKEHELM_CUDA}>,$<BOOL:${SPIKEHELM_NVCC}>>,true,false>)

add_subdirectory(model)
add_subdirectory(run)
