find_package(CLI11 REQUIRED)
spikehelm_program(spikehelm
  SOURCES arguments.cpp estimate_command.cpp laboratory_commands.cpp launcher.cpp main.cpp plan_command.cpp relay_options.cpp run_command.cpp
          capture.cpp machine_options.cpp scaling_command.cpp topology_command.cpp
  LIBRARIES spikehelm_machine CLI11::CLI11)

add_subdirectory(doctor)
add_subdirectory(help)
add_subdirectory(model)
add_subdirectory(results)
add_subdirectory(run)
