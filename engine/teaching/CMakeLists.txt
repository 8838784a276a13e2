add_subdirectory(laboratory)
add_subdirectory(machine)
