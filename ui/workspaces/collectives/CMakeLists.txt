spikehelm_workspace(Collectives ORDER 40)
