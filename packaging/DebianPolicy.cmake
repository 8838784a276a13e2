# CPack runs this on each staged component, to make of it what Debian expects.
function(compress file)
  execute_process(COMMAND gzip -9 --no-name ${file} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

set(ENV{LC_ALL} C)
string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
foreach(component IN LISTS CPACK_COMPONENTS_ALL)
  set(usr ${CPACK_TEMPORARY_DIRECTORY}/${component}/usr)
  set(package spikehelm-${component})

  # Debian's libraries are all on the loader's own path.
  file(GLOB programs ${usr}/bin/*)
  foreach(program IN LISTS programs)
    file(RPATH_REMOVE FILE ${program})
  endforeach()

  file(GLOB pages ${usr}/share/man/man1/*.1)
  foreach(page IN LISTS pages)
    compress(${page})
  endforeach()

  if(EXISTS ${usr}/share/zsh/site-functions)
    file(RENAME ${usr}/share/zsh/site-functions ${usr}/share/zsh/vendor-completions)
  endif()

  file(READ ${CPACK_RESOURCE_FILE_LICENSE} licence)
  file(WRITE ${usr}/share/doc/${package}/copyright "${licence}")
  file(WRITE ${usr}/share/doc/${package}/changelog "spikehelm (${CPACK_PACKAGE_VERSION}) bookworm; urgency=medium

  * Package version ${CPACK_PACKAGE_VERSION}. The repository has its history.

 -- ${CPACK_PACKAGE_CONTACT}  ${date}
")
  compress(${usr}/share/doc/${package}/changelog)

  # Whatever the builder's umask was.
  execute_process(COMMAND chmod -R u+w,go=rX ${usr} COMMAND_ERROR_IS_FATAL ANY)
endforeach()
