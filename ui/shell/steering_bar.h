#pragma once

class QToolBar;

namespace spikehelm::ui {

class Session;

constexpr int kWidthForAllWords = 1240;  // of the window; a narrower one leaves some out

// The controls. They show what the latest frame says, never what was merely asked for.
QToolBar* makeSteeringBar(Session& session);

}  // namespace spikehelm::ui
