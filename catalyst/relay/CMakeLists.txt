spikehelm_library(relay PUBLIC spikehelm_wire PRIVATE spikehelm_live ParaView::InSitu ParaView::RemotingApplication)
