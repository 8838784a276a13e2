spikehelm_test(results LIBRARIES spikehelm_run)
add_dependencies(results_test spikehelm)
spikehelm_test(records LIBRARIES spikehelm_protocol)
add_dependencies(records_test spikehelm)
spikehelm_test(psth)
add_dependencies(psth_test spikehelm)

add_library(faulty_disk MODULE faulty_disk.cpp)
target_link_libraries(faulty_disk PRIVATE ${CMAKE_DL_LIBS})
spikehelm_test(lost_data)
target_compile_definitions(lost_data_test PRIVATE FAULTY_DISK="$<TARGET_FILE:faulty_disk>")
add_dependencies(lost_data_test spikehelm faulty_disk)

spikehelm_test(branch_folders LIBRARIES spikehelm_results)
target_compile_definitions(branch_folders_test PRIVATE FAULTY_DISK="$<TARGET_FILE:faulty_disk>")
add_dependencies(branch_folders_test spikehelm faulty_disk)

spikehelm_add_test(libsonata ${PROJECT_SOURCE_DIR}/scripts/python test ${CMAKE_CURRENT_SOURCE_DIR}/libsonata_check.py
                   $<TARGET_FILE:spikehelm> ${PROJECT_SOURCE_DIR}/tests/fixtures)
spikehelm_add_test(bmtk_reads_results ${PROJECT_SOURCE_DIR}/scripts/python bmtk ${CMAKE_CURRENT_SOURCE_DIR}/bmtk_check.py
                   $<TARGET_FILE:spikehelm> ${PROJECT_SOURCE_DIR}/tests/fixtures)
