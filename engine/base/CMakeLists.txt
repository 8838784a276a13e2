spikehelm_library(base SOURCES files.cpp memory.cpp run_files.cpp text.cpp text_file.cpp PUBLIC fmt::fmt Threads::Threads)
target_compile_definitions(spikehelm_base PUBLIC SPIKEHELM_VERSION="${PROJECT_VERSION}")
