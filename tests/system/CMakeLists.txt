foreach(suite digest run)
  spikehelm_test(${suite})
  add_dependencies(${suite}_test spikehelm)
endforeach()

if(SPIKEHELM_DESKTOP)
  spikehelm_test(steer)
  add_dependencies(steer_test spikehelm spikehelm-relay spikehelm-steer)
endif()
