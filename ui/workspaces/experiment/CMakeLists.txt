spikehelm_workspace(Experiment ORDER 60)
