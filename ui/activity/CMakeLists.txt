spikehelm_workspace(Activity ORDER 10 CLASS ActivityWorkspace HEADER activity_workspace.h
  SOURCES activity_workspace.cpp alarm_controls.cpp column_view.cpp latency.cpp layers.cpp neuron_figures.cpp
          pages.cpp rate_figures.cpp response_figures.cpp spectrum_figure.cpp statistics.cpp
          statistics_figures.cpp stimulator.cpp views.cpp)
