#pragma once

#include <filesystem>
#include <string>

namespace spikehelm::view {

class Viewer;

// Presses Stimulate and then Rebalance in the window, saves its picture, and returns what it measured.
std::string runTour(Viewer& viewer, const std::filesystem::path& picture);

}  // namespace spikehelm::view
