// What spikehelm-view does with nobody at the window.
#pragma once

#include "app/view/options.h"

namespace spikehelm::view {

class Viewer;

// Presses Stimulate and then Rebalance in the window, saves its picture, and returns what it measured.
std::string runTour(Viewer& viewer, const std::filesystem::path& picture);

// Waits for the data, and then for the workspace to work them out. Saves the figure, the screenshot or both.
void savePictures(Viewer& viewer, const Options& options);

// Waits until the run is known, and takes the folder of --compare as the reference. Throws InputError.
void openComparison(Viewer& viewer, const Options& options);

std::string listFigures(char* program);  // a name on each line

// `spikehelm slides`, which arrives as a first argument --slides. It needs no display.
int slidesCommand(char* program, const std::vector<std::string>& words);

// For `spikehelm doctor`: starts Qt and OpenGL as the window would, and prints lines of key=value.
int checkGraphics(char* program);

}  // namespace spikehelm::view
