// What runs in a child of the relay: one Catalyst pipeline, which is a script or the link to a stock
// ParaView.
//
// The child writes one byte to its socket whenever it is ready, and gets one tagged message of encoded
// columns: the run first, and then frames. The end of the stream tells it to finalise.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace spikehelm {

// The options of spikehelm-relay that make it such a child.
constexpr const char* kScriptOption = "--host-script";  // takes the script's absolute path
constexpr const char* kLiveOption = "--host-live";      // takes ParaView's HOST:PORT

constexpr int32_t kRunTag = -1;     // a frame's tag is its time step
constexpr int kExitExplained = 78;  // the child has failed, and has said why

// Once in a process. Throws if ParaView does not start.
void start_catalyst();

// One of `script` and `paraview_address` is empty. Gives the exit status.
int run_pipeline_process(const std::string& script, const std::string& paraview_address,
                         const std::filesystem::path& run_folder);

}  // namespace spikehelm
