spikehelm_library(relay_probe SOURCES probe.cpp PRIVATE spikehelm_relay ParaView::InSitu VTK::PythonInterpreter)
spikehelm_program(spikehelm-relay SOURCES main.cpp LIBRARIES spikehelm_relay_probe spikehelm_relay)
