# The bundle is made once, and each test takes a copy of it to a clean folder.
foreach(case make clean_root loaded_files verdicts staleness refusals)
  add_test(NAME bundle_${case}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/bundle_test.sh ${case} $<TARGET_FILE:spikehelm> ${CMAKE_CURRENT_BINARY_DIR}/made)
  set_tests_properties(bundle_${case} PROPERTIES TIMEOUT 600)
  if(case STREQUAL make)
    set_tests_properties(bundle_${case} PROPERTIES FIXTURES_SETUP bundle)
  else()
    set_tests_properties(bundle_${case} PROPERTIES FIXTURES_REQUIRED bundle)
  endif()
endforeach()
