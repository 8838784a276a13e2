spikehelm_test(figures LIBRARIES spikehelm_ui)
spikehelm_test(window DISPLAY LIBRARIES spikehelm_viewer)
spikehelm_test(view_program LIBRARIES spikehelm_protocol Qt6::Gui)
