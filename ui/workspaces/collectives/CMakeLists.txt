find_package(GIF REQUIRED)
find_library(MUPARSER_LIBRARY muparser REQUIRED)
spikehelm_workspace(Collectives ORDER 40 LIBRARIES spikehelm_machine spikehelm_toml_document GIF::GIF ${MUPARSER_LIBRARY})

# The built-in lessons are the example files, in the order of their names.
file(GLOB lesson_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/lessons/*.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${lesson_files})
foreach(lesson_file IN LISTS lesson_files)
  file(READ ${lesson_file} content)
  cmake_path(GET lesson_file FILENAME name)
  string(APPEND lesson_texts "    {\"${name}\", R\"lesson(${content})lesson\"},\n")
endforeach()
configure_file(built_in_lessons.cpp.in built_in_lessons.cpp @ONLY)
target_sources(spikehelm_collectives_workspace PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/built_in_lessons.cpp)
