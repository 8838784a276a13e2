# The ways into a run. The program, which knows about engines and links, adds them to its windows.
spikehelm_library(start PUBLIC spikehelm_widgets)
