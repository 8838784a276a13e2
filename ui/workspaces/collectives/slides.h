// Algorithms for the lecture hall, as a file.
#pragma once

#include <filesystem>

#include "ui/workspaces/collectives/experiments.h"

namespace spikehelm::ui {

constexpr uint32_t kMostSlides = 256;

// Throws InputError unless saveSlides() could save them under that name.
void checkSlides(const std::vector<ExperimentPtr>& experiments, const std::filesystem::path& file);

// Saves one experiment, or two side by side. A .pdf has a page for each round, and a .gif is an animation.
// Any thread may call it. Throws if it cannot.
void saveSlides(const std::vector<ExperimentPtr>& experiments, const std::filesystem::path& file);

}  // namespace spikehelm::ui
