#pragma once

class QMenu;

namespace spikehelm::ui {

class MainWindow;
class Session;

QMenu* addFileMenu(MainWindow& window, Session& session);
void addViewMenu(MainWindow& window, Session& session);
void addHelpMenu(MainWindow& window);

}  // namespace spikehelm::ui
