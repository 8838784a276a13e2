spikehelm_program(spikehelm-relay SOURCES main.cpp
  LIBRARIES spikehelm_arguments spikehelm_relay ParaView::InSitu VTK::PythonInterpreter)
