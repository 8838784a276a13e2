# The packages spikehelm-engine and spikehelm-desktop. dpkg-shlibdeps finds the libraries; the rest is named here.
set(SPIKEHELM_MAINTAINER "The Spikehelm contributors <nobody@spikehelm.invalid>"
    CACHE STRING "Whom the Debian packages name as their maintainer")

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_NAME spikehelm)
set(CPACK_PACKAGE_CONTACT ${SPIKEHELM_MAINTAINER})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/DebianPolicy.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
get_cmake_property(CPACK_COMPONENTS_ALL COMPONENTS) # left to itself, CPack takes a lone component for none
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_ENGINE_PACKAGE_DEPENDS "openmpi-bin")
set(CPACK_DEBIAN_ENGINE_PACKAGE_RECOMMENDS "ca-certificates")
set(CPACK_DEBIAN_ENGINE_PACKAGE_SUGGESTS "spikehelm-desktop, bash-completion")
set(CPACK_DEBIAN_ENGINE_DESCRIPTION "distributed spiking-network simulator
Spikehelm simulates networks of integrate-and-fire neurons on MPI ranks, and
gives the same spikes on any number of ranks and threads.

This package has the engine and the command line, for a cluster or a server.
It needs neither Qt nor ParaView.")

# Xvfb and Mesa give the pictures their 3D view where there is no display.
set(CPACK_DEBIAN_DESKTOP_PACKAGE_DEPENDS "spikehelm-engine (= ${PROJECT_VERSION}), python3-paraview, qt6-qpa-plugins, \
fonts-dejavu-core, libgl1-mesa-dri, xvfb, openssh-client, hicolor-icon-theme")
set(CPACK_DEBIAN_DESKTOP_DESCRIPTION "window that watches and steers a spiking-network simulation
Spikehelm simulates networks of integrate-and-fire neurons on MPI ranks. Its
window shows their rates, load and communication live, and steers the run.

This package has the window, the steering client and the ParaView Catalyst
relay that connects them to the engine.")

include(CPack)
