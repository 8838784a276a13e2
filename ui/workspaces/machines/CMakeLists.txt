spikehelm_workspace(Machines ORDER 45 LIBRARIES spikehelm_machine)
