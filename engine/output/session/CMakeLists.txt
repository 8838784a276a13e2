spikehelm_library(session PUBLIC spikehelm_arguments spikehelm_formats spikehelm_relay_feed spikehelm_run
                  PRIVATE spikehelm_commands spikehelm_steering_help spikehelm_toml)
