#pragma once

#include <functional>

#include "ui/shell/start/run_request.h"

class QWidget;

namespace spikehelm::ui {

// Opens the dialog, and returns at once. `program` is the path of `spikehelm`. `model_file`, if any, is
// chosen from the start.
void askForRun(QWidget& window, const QString& program, const QString& model_file,
               std::function<void(const RunRequest&)> start);

}  // namespace spikehelm::ui
