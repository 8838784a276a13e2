spikehelm_library(store PUBLIC spikehelm_protocol Qt6::Widgets)
