#pragma once

#include <memory>

#include "ui/widgets/panel.h"

class QComboBox;

namespace spikehelm::ui {

class Session;
class TimelineView;
struct Trace;

// The traced instructions that are nearest to the cursor.
class TimelinePanel : public Panel {
 public:
  explicit TimelinePanel(Session& session);

  void refresh();
  void reset();  // drops the zoom, which holds a trace on show

 private:
  Session& session_;
  TimelineView* view_;
  QComboBox* kind_;
  std::shared_ptr<const Trace> trace_;
  std::optional<double> cursor_ms_;
  std::optional<uint32_t> rank_;
};

}  // namespace spikehelm::ui
