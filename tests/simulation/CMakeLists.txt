spikehelm_test(executor LIBRARIES spikehelm_simulation spikehelm_formats)

add_executable(count_allocations count_allocations.cpp)
target_link_libraries(count_allocations PRIVATE spikehelm_simulation spikehelm_formats)
spikehelm_test(graph_run LIBRARIES spikehelm_protocol)
add_dependencies(graph_run_test count_allocations)
target_compile_definitions(graph_run_test PRIVATE COUNT_ALLOCATIONS="$<TARGET_FILE:count_allocations>")

spikehelm_test(simulation LIBRARIES spikehelm_commands spikehelm_formats nlohmann_json::nlohmann_json)
spikehelm_add_test(simulation_on_three_ranks
                   mpirun --allow-run-as-root --oversubscribe --bind-to none -n 3 $<TARGET_FILE:simulation_test>)

spikehelm_test(experiment LIBRARIES spikehelm_commands spikehelm_formats nlohmann_json::nlohmann_json)
spikehelm_test(mixed_steering LIBRARIES spikehelm_commands spikehelm_formats)
spikehelm_add_test(mixed_steering_on_five_ranks
                   mpirun --allow-run-as-root --oversubscribe --bind-to none -n 5 $<TARGET_FILE:mixed_steering_test>)

spikehelm_test(fault LIBRARIES spikehelm_commands)
spikehelm_add_test(fault_on_three_ranks
                   mpirun --allow-run-as-root --oversubscribe --bind-to none -n 3 $<TARGET_FILE:fault_test>)
