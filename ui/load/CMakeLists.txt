spikehelm_workspace(Load ORDER 20 CLASS LoadWorkspace HEADER load_workspace.h
  SOURCES controls.cpp load_plots.cpp load_workspace.cpp paged_bars.cpp placement_plots.cpp
          rebalance_figures.cpp rebalance_panel.cpp timeline_panel.cpp timeline_plot.cpp)
