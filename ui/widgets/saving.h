#pragma once

#include <array>
#include <filesystem>

class QWidget;

namespace spikehelm::ui {

enum class FigureFormat { png, svg, pdf, csv };

inline constexpr std::array kFigureSuffixes = {".png", ".svg", ".pdf",
                                               ".csv"};  // in the order of FigureFormat

FigureFormat figureFormatOf(const std::filesystem::path& file);  // by its suffix; throws InputError

// Throws InputError if a figure cannot have that format.
void checkFormat(const QWidget& figure, FigureFormat format);

// Saves a figure as it is on show, without its buttons. Throws if it cannot.
void saveFigure(QWidget& figure, const std::filesystem::path& file);

}  // namespace spikehelm::ui
