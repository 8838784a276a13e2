spikehelm_workspace(Calls ORDER 90)
