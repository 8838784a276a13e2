#pragma once

class QDockWidget;

namespace spikehelm::ui {

class Session;

// Who did what, when, and what came of it. Choosing an entry moves the cursor to its time.
QDockWidget* makeCommandLog(Session& session);

}  // namespace spikehelm::ui
