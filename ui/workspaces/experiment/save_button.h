#pragma once

class QWidget;

namespace spikehelm::ui {
class Session;
}

namespace spikehelm::ui::experiment {

// It asks for a file, saves the experiment as it stood at the click, and shows the command line.
QWidget* makeSaveButton(Session& session);

}  // namespace spikehelm::ui::experiment
