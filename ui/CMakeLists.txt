# The window takes frames and emits commands. It knows no socket and no MPI.
set(spikehelm_precompiled precompiled_widgets)
set(CMAKE_AUTOMOC ON)
set(CMAKE_AUTOGEN_ORIGIN_DEPENDS OFF)  # moc needs no library, so all folders can be compiled at once

# A folder may use only those above it. scripts/lib/layers.py has the same order, and checks it.
add_subdirectory(store)
add_subdirectory(plot)
add_subdirectory(widgets)
add_subdirectory(scene)
add_subdirectory(workspaces)
add_subdirectory(shell)
