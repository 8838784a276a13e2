// How the window offers to go back in time.
#pragma once

class QWidget;

namespace spikehelm::ui {

class Session;

// It shows itself while the cursor is in the past of a run that can be steered.
QWidget* makeBranchButton(Session& session);

// Asks where the command that the session holds is to act, and returns at once.
void askWhereToAct(QWidget& window, Session& session);

}  // namespace spikehelm::ui
