spikehelm_workspace(Overview ORDER 0 CLASS Overview HEADER overview.h SOURCES overview.cpp plots.cpp)
