#pragma once

class QStatusBar;

namespace spikehelm::ui {

class Session;

// The state of the link, model time, speed, memory and the spike digest.
QStatusBar* makeStatusLine(const Session& session);

}  // namespace spikehelm::ui
