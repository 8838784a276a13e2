spikehelm_program(spikehelm-relay SOURCES main.cpp LIBRARIES spikehelm_relay)
