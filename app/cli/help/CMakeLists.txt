target_sources(spikehelm PRIVATE completion.cpp help_text.cpp manual.cpp)
