find_library(MAGIC_LIBRARY magic REQUIRED)
spikehelm_library(base PUBLIC fmt::fmt Threads::Threads PRIVATE ${MAGIC_LIBRARY})
target_compile_definitions(spikehelm_base PUBLIC SPIKEHELM_VERSION="${PROJECT_VERSION}")
add_subdirectory(arguments)
