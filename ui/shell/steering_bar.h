#pragma once

class QToolBar;

namespace spikehelm::ui {

class Session;

// The controls. They show what the latest frame says, never what was merely asked for.
QToolBar* makeSteeringBar(Session& session);

}  // namespace spikehelm::ui
