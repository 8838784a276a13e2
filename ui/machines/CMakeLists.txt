spikehelm_workspace(Machines ORDER 45 CLASS MachinesWorkspace HEADER machines_workspace.h
  SOURCES background.cpp comparison.cpp machine_controls.cpp machines_workspace.cpp network_figure.cpp
          network_layout.cpp network_view.cpp scaling_panel.cpp)
target_link_libraries(spikehelm_ui PUBLIC spikehelm_machine)
