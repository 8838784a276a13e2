# What the relay and its viewers share, and that needs ParaView.
spikehelm_library(live PUBLIC spikehelm_wire ParaView::RemotingLive)
