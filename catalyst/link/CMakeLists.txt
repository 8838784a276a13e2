# The viewer's end. It loads about a tenth of the libraries that the relay does.
spikehelm_library(link PUBLIC spikehelm_wire PRIVATE spikehelm_live)
