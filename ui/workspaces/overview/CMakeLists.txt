spikehelm_workspace(Overview ORDER 0)
