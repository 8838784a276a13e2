# What both ends share that needs no ParaView: sockets, the greeting, the connection file.
spikehelm_library(wire
  SOURCES binding.cpp channel.cpp connection_file.cpp peer_input.cpp protocol.cpp registry.cpp
  PUBLIC spikehelm_protocol
  PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(spikehelm_wire
  PRIVATE SPIKEHELM_PARAVIEW_VERSION="${ParaView_VERSION_MAJOR}.${ParaView_VERSION_MINOR}")

spikehelm_library(tunnel
  SOURCES ssh_session.cpp tunnel.cpp tunnel_keeper.cpp
  PUBLIC spikehelm_wire Threads::Threads)

spikehelm_library(live
  SOURCES live_controller.cpp tables.cpp
  PUBLIC spikehelm_wire ParaView::RemotingLive)

# The viewer's end. It loads about a tenth of the libraries that the relay does.
spikehelm_library(link
  SOURCES live_receiver.cpp viewer_link.cpp
  PUBLIC spikehelm_wire
  PRIVATE spikehelm_live Threads::Threads)

spikehelm_library(relay
  SOURCES area_geometry.cpp catalyst_child.cpp catalyst_host.cpp catalyst_process.cpp
          door.cpp farewell.cpp history.cpp live_encoder.cpp locker.cpp peer.cpp relay.cpp
  PUBLIC spikehelm_wire
  PRIVATE spikehelm_live ParaView::InSitu ParaView::RemotingApplication Threads::Threads)
