// Back ends, memory levels and their needs, in words for people. All of it is plain text.
#pragma once

#include <QString>
#include <array>

#include "engine/protocol/frame.h"

namespace spikehelm::ui {

struct LevelWords {
  const char *name, *label, *meaning;  // the name is the engine's
};

inline constexpr std::array kLevelWords = {
    LevelWords{"0", "0: searched index", "Stores synapses; lists only the senders in use, and searches."},
    LevelWords{"1", "1: direct index", "Stores synapses; lists every possible sender, so no search."},
    LevelWords{"2", "2: row starts", "Stores synapses; notes only where each sender's synapses start."},
    LevelWords{"3", "3: full index", "Stores synapses; the largest index, for the fewest look-ups."},
    LevelWords{"procedural", "procedural", "Saves storing synapses by computing them again at each spike."}};

QString formatBytes(uint64_t bytes);

QString describeBackend(const RunInfo& run);  // "CPU", "GPU: NVIDIA H100"

// What to call the back end's own memory; empty if it has none. An emulated device is never called a GPU.
QString deviceNoun(const RunInfo& run);

QString formatHostAndDevice(const RunInfo& run, uint64_t host_bytes, uint64_t device_bytes);

const LevelNeed* findNeed(const Frame& frame, const std::string& level);  // null without a prediction

}  // namespace spikehelm::ui
