set(spikehelm_precompiled precompiled_widgets)

# The window takes frames and emits commands. It knows no socket and no MPI.
spikehelm_library(ui
  SOURCES theme.cpp
          store/exchange_trials.cpp store/rank_traffic.cpp
          store/history.cpp store/level_trials.cpp store/load_history.cpp store/memory_wording.cpp
          store/session.cpp store/summary.cpp store/neuron_history.cpp store/traces.cpp store/wording.cpp
          plot/bars.cpp plot/cropping.cpp plot/labels.cpp plot/plot.cpp plot/plot_view.cpp plot/scales.cpp
          plot/raster.cpp plot/time_plot_view.cpp plot/time_plots.cpp
          cortex/ball_view.cpp cortex/cortex_view.cpp cortex/layout.cpp cortex/stage.cpp
          figures/figure.cpp figures/figure_menu.cpp figures/saving.cpp figures/table.cpp
          window/docks.cpp window/menus.cpp window/notes.cpp window/preferences.cpp window/shortcut_list.cpp
          replay/command_log.cpp replay/player.cpp replay/replay_bar.cpp replay/scrubber.cpp
          store/outcome_cursor.cpp store/present_load.cpp store/selection.cpp store/step_history.cpp
          store/targets.cpp
          window/icons.cpp window/main_window.cpp window/panel.cpp window/status_line.cpp
          window/steering_bar.cpp window/stimulus_form.cpp window/workspace.cpp
          ${PROJECT_SOURCE_DIR}/shaders/shaders.qrc
  PUBLIC spikehelm_protocol Qt6::Widgets
  PRIVATE Qt6::Svg ${SPIKEHELM_VTK_VIEW_MODULES})

# spikehelm_workspace(TITLE ORDER N CLASS C HEADER H SOURCES ...) adds a tab; a lower N is further left.
function(spikehelm_workspace title)
  cmake_parse_arguments(arg "" "ORDER;CLASS;HEADER" "SOURCES" ${ARGN})
  target_sources(spikehelm_ui PRIVATE ${arg_SOURCES})
  file(RELATIVE_PATH header ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${arg_HEADER})
  set_property(GLOBAL APPEND PROPERTY SPIKEHELM_WORKSPACES "${arg_ORDER} ${title} ${arg_CLASS} ${header}")
endfunction()

# Each folder with a CMakeLists.txt is a workspace, so adding one changes no shared file.
file(GLOB workspace_lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list_file IN LISTS workspace_lists)
  cmake_path(GET list_file PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

get_property(workspaces GLOBAL PROPERTY SPIKEHELM_WORKSPACES)
list(SORT workspaces COMPARE NATURAL)
foreach(workspace IN LISTS workspaces)
  separate_arguments(workspace)
  list(POP_FRONT workspace order title class header)
  string(APPEND workspace_includes "#include \"${header}\"\n")
  string(APPEND workspace_tabs "    WorkspaceTab{\"${title}\", make<${class}>},\n")
endforeach()
configure_file(window/workspace_tabs.cpp.in workspace_tabs.cpp @ONLY)
target_sources(spikehelm_ui PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/workspace_tabs.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/workspace_tabs.cpp PROPERTIES SKIP_AUTOGEN ON)

set_target_properties(spikehelm_ui PROPERTIES AUTOMOC ON AUTORCC ON)
vtk_module_autoinit(TARGETS spikehelm_ui MODULES ${SPIKEHELM_VTK_VIEW_MODULES})

# The ways into a run. The program, which knows about engines and links, adds them to its windows.
spikehelm_library(start
  SOURCES start/attach_dialog.cpp start/estimator.cpp start/form_parts.cpp start/new_run_dialog.cpp
          start/openable.cpp start/recent_items.cpp start/run_request.cpp start/start_menu.cpp
          start/waiting_controls.cpp
  PUBLIC spikehelm_ui)
