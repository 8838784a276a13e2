# What `cmake --install` puts where, in the components engine and desktop, and the Debian package of each.
include(GNUInstallDirs)
set(documents ${CMAKE_INSTALL_DATAROOTDIR}/doc/spikehelm)
if(NOT "$CACHE{CMAKE_INSTALL_DOCDIR}" STREQUAL "")
  set(documents $CACHE{CMAKE_INSTALL_DOCDIR})
endif()

set(desktop_programs "")
if(SPIKEHELM_DESKTOP)
  set(desktop_programs spikehelm-relay spikehelm-steer spikehelm-view)
endif()

set(engine_programs spikehelm)
if(SPIKEHELM_WATCH)
  list(APPEND engine_programs spikehelm-watch)
endif()

# The programs find each other in their own folder. They keep the paths of the libraries that they were linked
# with, which on a cluster belong to modules.
set_target_properties(${engine_programs} ${desktop_programs} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

add_custom_command(OUTPUT spikehelm.1 DEPENDS ${engine_programs} ${desktop_programs}
  COMMAND spikehelm --manual > spikehelm.1.new
  COMMAND ${CMAKE_COMMAND} -E rename spikehelm.1.new spikehelm.1
  COMMENT "Writing the manual page" VERBATIM)
add_custom_target(manual ALL DEPENDS spikehelm.1)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME engine)
install(TARGETS ${engine_programs})
if(TARGET spikehelm-tap)
  install(TARGETS spikehelm-tap DESTINATION ${CMAKE_INSTALL_BINDIR}/../lib/spikehelm)
  install(FILES ../app/tap/forward.conf DESTINATION ${CMAKE_INSTALL_BINDIR}/../lib/spikehelm)
  file(CONFIGURE OUTPUT spikehelm-watch.1 CONTENT ".so man1/spikehelm.1\n")
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/spikehelm-watch.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/spikehelm.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES completion.bash RENAME spikehelm DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/bash-completion/completions)
install(FILES completion.zsh RENAME _spikehelm DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/zsh/site-functions)
install(FILES ../README.md ../CHANGELOG.md ../CONTRIBUTING.md ../LICENSE DESTINATION ${documents})
install(DIRECTORY ../docs ../examples DESTINATION ${documents} PATTERN __pycache__ EXCLUDE)

if(SPIKEHELM_DESKTOP)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME desktop)
  install(TARGETS ${desktop_programs})
  foreach(program IN LISTS desktop_programs)
    file(CONFIGURE OUTPUT ${program}.1 CONTENT ".so man1/spikehelm.1\n")
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${program}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  endforeach()
  install(FILES spikehelm.desktop DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/applications)
  install(FILES spikehelm.svg DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/icons/hicolor/scalable/apps)
endif()

include(Debian.cmake)
