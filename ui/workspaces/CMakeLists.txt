# spikehelm_workspace(Title ORDER N [LIBRARIES ...]) makes spikehelm_title_workspace of the present folder and gives it
# a tab. The folder has the class TitleWorkspace in title_workspace.h. A lower N is further left.
function(spikehelm_workspace title)
  cmake_parse_arguments(arg "" "ORDER" "LIBRARIES" ${ARGN})
  string(TOLOWER ${title} name)
  spikehelm_library(${name}_workspace PUBLIC spikehelm_scene ${arg_LIBRARIES})
  set_property(GLOBAL APPEND PROPERTY SPIKEHELM_WORKSPACES "${arg_ORDER} ${title} ${name}")
endfunction()

# Every folder is found, so adding a workspace changes no shared file.
file(GLOB workspace_lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list_file IN LISTS workspace_lists)
  cmake_path(GET list_file PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
