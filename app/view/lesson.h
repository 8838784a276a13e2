// `spikehelm lesson`: a small engine of its own, and a runner that checks a machine before a class.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace spikehelm::view {

class Viewer;

std::vector<std::string> lessonEngineCommand(int ranks, const std::optional<std::string>& bind = {});

// Waits until the engine listens. Returns what the class needs to join, and to look back afterwards.
std::string handout(Viewer& viewer, const std::filesystem::path& folder, bool is_bound);

// Goes through one lesson, or all, with the buttons. Returns what the runs showed, how long the start took,
// and the longest time for which the window did not respond.
std::string rehearse(Viewer& viewer, std::optional<int> lesson);

}  // namespace spikehelm::view
