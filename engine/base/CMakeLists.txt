spikehelm_library(base PUBLIC fmt::fmt Threads::Threads)
target_compile_definitions(spikehelm_base PUBLIC SPIKEHELM_VERSION="${PROJECT_VERSION}")
add_subdirectory(arguments)
