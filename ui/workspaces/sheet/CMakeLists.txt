spikehelm_workspace(Sheet ORDER 80)
