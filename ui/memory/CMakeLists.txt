spikehelm_workspace(Memory ORDER 50 CLASS MemoryWorkspace HEADER memory_workspace.h
  SOURCES kind_table.cpp level_table.cpp memory_workspace.cpp rank_bars.cpp)
