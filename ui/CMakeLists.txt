# The window takes frames and emits commands. It knows no socket and no MPI.
spikehelm_library(ui
  SOURCES theme.cpp
          store/history.cpp store/session.cpp store/wording.cpp
          plot/labels.cpp plot/plot.cpp plot/plot_view.cpp plot/scales.cpp
          cortex/cortex_view.cpp cortex/layout.cpp cortex/scene.cpp
          overview/overview.cpp overview/plots.cpp
          window/icons.cpp window/main_window.cpp window/panel.cpp window/status_line.cpp
          window/steering_bar.cpp window/stimulus_form.cpp
          ${PROJECT_SOURCE_DIR}/shaders/shaders.qrc
  PUBLIC spikehelm_protocol Qt6::Widgets
  PRIVATE ${SPIKEHELM_VTK_VIEW_MODULES})
set_target_properties(spikehelm_ui PROPERTIES AUTOMOC ON AUTORCC ON)
vtk_module_autoinit(TARGETS spikehelm_ui MODULES ${SPIKEHELM_VTK_VIEW_MODULES})
