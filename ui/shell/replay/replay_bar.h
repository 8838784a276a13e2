#pragma once

class QMainWindow;

namespace spikehelm::ui {

class Session;

// Gives a window its replay bar, and its command log, whose toggle joins the View menu.
void addReplay(QMainWindow& window, Session& session);

}  // namespace spikehelm::ui
