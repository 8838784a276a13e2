find_package(tomlplusplus REQUIRED)
spikehelm_library(toml PUBLIC spikehelm_format_common PRIVATE tomlplusplus::tomlplusplus)
