spikehelm_library(widgets PUBLIC spikehelm_activity_plots PRIVATE Qt6::Svg)
