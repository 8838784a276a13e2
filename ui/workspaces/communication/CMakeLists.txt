spikehelm_workspace(Communication ORDER 30)
