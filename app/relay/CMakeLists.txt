spikehelm_program(spikehelm-relay SOURCES main.cpp self_check.cpp
  LIBRARIES spikehelm_arguments spikehelm_relay ParaView::InSitu VTK::PythonInterpreter)
