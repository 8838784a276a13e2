#pragma once

#include <array>
#include <filesystem>
#include <functional>

class QPixmap;
class QWidget;

namespace spikehelm::ui {

enum class FigureFormat { png, svg, pdf, csv };

inline constexpr std::array kFigureSuffixes = {".png", ".svg", ".pdf",
                                               ".csv"};  // in the order of FigureFormat

FigureFormat figureFormatOf(const std::filesystem::path& file);  // by its suffix; throws InputError

// Throws InputError if a figure cannot have that format.
void checkFormat(const QWidget& figure, FigureFormat format);

void savePicture(const QPixmap& picture, const std::filesystem::path& file);  // as a PNG; throws if it cannot

// For a figure that leaves its axis or labels to its neighbours on screen. `prepare` is called with true
// before its picture is saved, and with false after.
void onSaving(QWidget* figure, std::function<void(bool saving)> prepare);

// Saves a figure as it is on show, without its buttons. Throws if it cannot.
void saveFigure(QWidget& figure, const std::filesystem::path& file);

}  // namespace spikehelm::ui
