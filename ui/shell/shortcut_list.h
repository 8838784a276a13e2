#pragma once

class QWidget;

namespace spikehelm::ui {

// Lists the keys of the window's actions and named shortcuts, as it finds them.
void showShortcuts(QWidget& window);

}  // namespace spikehelm::ui
