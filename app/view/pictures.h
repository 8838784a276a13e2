// Screenshots and figures from the command line.
#pragma once

#include "app/view/options.h"

namespace spikehelm::view {

class Viewer;

// Chooses the theme. Only a window that a person works in reads and writes the user's preferences.
void setUpLook(const Options& options);

std::string listFigures(char* program);  // a name on each line

// Waits for the data, and then for the workspace to work them out. Saves the figure, the screenshot or both.
void savePictures(Viewer& viewer, const Options& options);

}  // namespace spikehelm::view
