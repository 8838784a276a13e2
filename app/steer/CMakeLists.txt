spikehelm_program(spikehelm-steer SOURCES main.cpp LIBRARIES spikehelm_link spikehelm_tunnel)
