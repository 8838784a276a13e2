set(spikehelm_precompiled precompiled_widgets)

# All but main(), so that tests can drive the real window.
spikehelm_library(viewer
  SOURCES desktop.cpp display.cpp earlier_frames.cpp lesson.cpp reconnecting_link.cpp
          local_engine.cpp options.cpp pictures.cpp recording_index.cpp recording_source.cpp
          tour.cpp viewer.cpp
  PUBLIC spikehelm_start spikehelm_tunnel spikehelm_shell spikehelm_scene spikehelm_link)

spikehelm_program(spikehelm-view SOURCES main.cpp self_check.cpp slides_command.cpp LIBRARIES spikehelm_viewer)
