spikehelm_workspace(Weights ORDER 70)
