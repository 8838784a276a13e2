#pragma once

#include <QWidget>

namespace spikehelm::ui {

// One page of the Collectives workspace.
class LaboratoryPage : public QWidget {
 public:
  virtual void showRun() = 0;
  virtual void refresh() = 0;  // only while on show, and once there is a frame
};

}  // namespace spikehelm::ui
