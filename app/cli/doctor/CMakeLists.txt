target_sources(spikehelm PRIVATE desktop_checks.cpp doctor_command.cpp engine_checks.cpp probe_gpus.cpp)
target_link_libraries(spikehelm PRIVATE ${CMAKE_DL_LIBS})
set_source_files_properties(engine_checks.cpp TARGET_DIRECTORY spikehelm PROPERTIES COMPILE_DEFINITIONS
  SPIKEHELM_BUILT_WITH_CUDA=$<IF:$<AND:$<BOOL:${SPIKEHELM_CUDA}>,$<BOOL:${SPIKEHELM_NVCC}>>,true,false>)
