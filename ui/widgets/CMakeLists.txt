spikehelm_library(widgets PUBLIC spikehelm_plot PRIVATE Qt6::Svg)
