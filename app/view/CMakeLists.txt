# All but main(), so that tests can drive the real window.
spikehelm_library(viewer
  SOURCES child.cpp display.cpp lesson.cpp local_engine.cpp options.cpp tour.cpp viewer.cpp
  PUBLIC spikehelm_ui
  PRIVATE spikehelm_link)

spikehelm_program(spikehelm-view SOURCES main.cpp LIBRARIES spikehelm_viewer)
