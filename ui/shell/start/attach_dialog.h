#pragma once

#include <QDateTime>
#include <functional>
#include <vector>

class QWidget;

namespace spikehelm::ui {

struct FoundEngine {
  QString model;
  quint64 neurons = 0;
  uint ranks = 0;
  QDateTime started;
  QString folder;
};

struct AttachRequest {
  QString path;  // a run folder or a connection file; empty if the address is given
  QString host, token;
  quint16 port = 0;
};

using EngineFinder = std::function<std::vector<FoundEngine>()>;  // may throw

// Opens the dialog, and returns at once.
void askForEngine(QWidget& window, EngineFinder find, std::function<void(const AttachRequest&)> attach);

}  // namespace spikehelm::ui
