find_package(tomlplusplus REQUIRED)
spikehelm_library(toml_document PUBLIC spikehelm_base PRIVATE tomlplusplus::tomlplusplus)
