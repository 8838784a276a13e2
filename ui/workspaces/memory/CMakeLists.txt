spikehelm_workspace(Memory ORDER 50)
