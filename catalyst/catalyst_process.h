// What runs in a child of the relay: `spikehelm-relay TASK SUBJECT RUN_FOLDER`.
//
// The child writes one byte to its socket whenever it is ready, and gets one tagged message of encoded
// columns: the run first, and then frames. The end of the stream tells it to finalise.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace spikehelm {

constexpr const char* kScriptTask = "--host-script";  // the subject is the script's absolute path
constexpr const char* kLiveTask = "--host-live";      // the subject is ParaView's HOST:PORT

constexpr int kCatalystSocket = 3;
constexpr int32_t kRunTag = -1;     // a frame's tag is its time step
constexpr int kExitExplained = 78;  // the child has failed, and has said why

// Once in a process. Throws if ParaView does not start.
void start_catalyst();

// Gives the exit status.
int run_catalyst_process(const std::string& task, const std::string& subject,
                         const std::filesystem::path& folder);

}  // namespace spikehelm
