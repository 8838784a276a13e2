spikehelm_workspace(Load ORDER 20)
