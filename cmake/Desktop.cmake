# Finds Qt 6, ParaView and ParaView's own VTK.
find_package(Qt6 REQUIRED COMPONENTS Widgets Svg)
set(SPIKEHELM_WIDGET_HEADERS <QApplication> <QBoxLayout> <QComboBox> <QDialog> <QJsonObject> <QLabel> <QMouseEvent>
    <QPainter> <QPainterPath> <QPushButton> <QSpinBox> <QTableWidget> <QTimer>)
spikehelm_precompile(precompiled_widgets HEADERS ${SPIKEHELM_WIDGET_HEADERS} LIBRARIES Qt6::Widgets)

# Without named components, ParaView's package demands Qt 5, GDAL and more.
find_package(ParaView 5.11 REQUIRED COMPONENTS InSitu RemotingApplication RemotingLive)

# VTK is asked separately, because ParaView refuses VTK's modules as components.
set(SPIKEHELM_VTK_VIEW_COMPONENTS RenderingOpenGL2 RenderingUI)
find_package(VTK REQUIRED COMPONENTS ${SPIKEHELM_VTK_VIEW_COMPONENTS} PATHS "${ParaView_DIR}/vtk" NO_DEFAULT_PATH)
list(TRANSFORM SPIKEHELM_VTK_VIEW_COMPONENTS PREPEND "VTK::" OUTPUT_VARIABLE SPIKEHELM_VTK_VIEW_MODULES)

# RemotingApplication's link interface names these, though nothing here includes their headers.
foreach(unused hdf5::hdf5 hdf5::hdf5_hl NetCDF::NetCDF)
  if(NOT TARGET ${unused})
    add_library(${unused} INTERFACE IMPORTED)
  endif()
endforeach()
