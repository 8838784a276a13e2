// Saving figures from the window.
#pragma once

#include <QString>

#include "ui/widgets/saving.h"

namespace spikehelm::ui {

// A small button whose menu saves the figure, and floats or hides it if it is in a dock.
QWidget* makeFigureButton(QWidget* figure);

struct FileKind {
  QString name, suffix;  // "PDF drawing" and ".pdf"
};

// These ask for a file, and say in words if saving fails.
void askForFile(QWidget& parent, const QString& name, const std::vector<FileKind>& kinds, size_t offered,
                const std::function<void(const std::filesystem::path&)>& save);
void askToSave(QWidget& figure, FigureFormat offered = FigureFormat::png);
void askToSavePicture(QWidget& window);

}  // namespace spikehelm::ui
