#pragma once

#include <deque>
#include <functional>

#include "engine/output/checkpoint/checkpoint_file.h"
#include "engine/output/run/recording_file.h"
#include "engine/protocol/recording.h"
#include "engine/simulation/snapshot.h"

namespace spikehelm {

// The frames before a checkpoint, as a resumed run takes them over. They keep what the network did and the
// commands. They lose all that was measured of the ranks, which were those of another job.
class EarlierFrames {
 public:
  // Reads them once. Throws InputError unless they are of this model and lead to the checkpoint.
  EarlierFrames(const std::filesystem::path& recording, const RunInfo& run, const SavedRun& saved,
                const SavedPast& past);

  bool counts_steps() const { return reader_.run().counts_steps; }

  struct Copied {
    uint64_t count = 0;
    std::deque<std::string> last;  // encoded, and as many as a relay keeps
  };
  Copied copy_to(RecordingFile& recording);

 private:
  void read(const std::function<void(Frame)>& take);

  std::filesystem::path path_;
  RecordingReader reader_;
  uint64_t first_frame_at_;
  const SavedRun& saved_;
  const SavedPast& past_;
};

}  // namespace spikehelm
