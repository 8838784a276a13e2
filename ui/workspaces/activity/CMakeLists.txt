spikehelm_workspace(Activity ORDER 10)
