find_path(METIS_INCLUDE_DIR metis.h REQUIRED)
find_library(METIS_LIBRARY metis REQUIRED)
spikehelm_library(balance PUBLIC spikehelm_network PRIVATE ${METIS_LIBRARY})
target_include_directories(spikehelm_balance SYSTEM PRIVATE ${METIS_INCLUDE_DIR})
