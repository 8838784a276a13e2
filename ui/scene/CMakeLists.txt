set(CMAKE_AUTORCC ON)
spikehelm_library(scene PUBLIC spikehelm_widgets PRIVATE ${SPIKEHELM_VTK_VIEW_MODULES})
target_sources(spikehelm_scene PRIVATE ${PROJECT_SOURCE_DIR}/shaders/shaders.qrc)
vtk_module_autoinit(TARGETS spikehelm_scene MODULES ${SPIKEHELM_VTK_VIEW_MODULES})
