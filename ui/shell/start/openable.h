// Tells apart the things that can be dropped on the window.
#pragma once

#include <QString>

namespace spikehelm::ui {

struct Openable {
  enum class Kind { model, run, checkpoint };  // a run is a run folder, a recording or a connection file
  Kind kind = Kind::run;
  QString path;
};

// Any other file of a run folder stands for that folder. Throws InputError for all else.
Openable identify(const QString& path);

}  // namespace spikehelm::ui
