// The bars of a Plot, their links and their key.
#pragma once

#include "ui/plot/mapping.h"

namespace spikehelm::ui {

constexpr double kKeyHeight = 17;

void paintBars(QPainter& painter, const Mapping& map);
void paintKey(QPainter& painter, const Mapping& map);

std::optional<size_t> barAt(const Mapping& map, QPointF point);

// Outlines a bar and those that are linked to it.
void paintLinkedBars(QPainter& painter, const Mapping& map, size_t bar);

}  // namespace spikehelm::ui
