// Saving figures from the window.
#pragma once

#include "ui/widgets/saving.h"

namespace spikehelm::ui {

// A small button whose menu saves the figure, and floats or hides it if it is in a dock.
QWidget* makeFigureButton(QWidget* figure);

// These ask for a file, and say in words if saving fails.
void askToSave(QWidget& figure, FigureFormat offered = FigureFormat::png);
void askToSavePicture(QWidget& window);

}  // namespace spikehelm::ui
