#pragma once

class QWidget;

namespace spikehelm::ui {

// Sets the size of all text and figures within a widget, as a multiple of the size that they were made with.
void magnify(QWidget& root, double factor);

}  // namespace spikehelm::ui
