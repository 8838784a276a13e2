#pragma once

#include <QIcon>

namespace spikehelm::ui {

enum class Glyph { pause, resume, step, stop, stimulate, rebalance };

QIcon icon(Glyph glyph);  // follows the theme
QIcon applicationIcon();

}  // namespace spikehelm::ui
