# HDF5 already loads both libraries, so they add nothing to the program's start.
find_package(CURL REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
spikehelm_library(download SOURCES download.cpp PUBLIC spikehelm_base PRIVATE CURL::libcurl OpenSSL::Crypto)

target_sources(spikehelm PRIVATE export_model.cpp fetch_model.cpp)
target_link_libraries(spikehelm PRIVATE spikehelm_download spikehelm_formats spikehelm_toml)
