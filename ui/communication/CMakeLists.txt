spikehelm_workspace(Communication ORDER 30 CLASS CommunicationWorkspace HEADER communication_workspace.h
  SOURCES area_traffic.cpp communication_workspace.cpp exchange_table.cpp flow_view.cpp matrix_view.cpp
          measures.cpp traffic_plots.cpp)
