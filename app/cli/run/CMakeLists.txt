target_sources(spikehelm PRIVATE dry_run.cpp run_rank.cpp signals.cpp)
target_link_libraries(spikehelm PRIVATE spikehelm_estimate spikehelm_session)
