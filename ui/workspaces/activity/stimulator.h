#pragma once

#include <QPointF>
#include <functional>

#include "engine/protocol/command.h"
#include "ui/plot/activity/layers.h"

class QMenu;
class QWidget;

namespace spikehelm::ui {
class Session;
}

namespace spikehelm::ui::activity {

// The menu that stimulates an area or a population. It repeats the input that was last chosen.
class Stimulator {
 public:
  Stimulator(Session& session, QWidget* owner, std::function<void()> on_sent);

  // Gives a view its context menu.
  void addContextMenuTo(QWidget* view, std::function<std::optional<Target>(QPointF)> target_at);
  void popUp(std::optional<Target> target, QPoint on_screen);

 private:
  bool suitsInput(const std::string& name) const;  // whether the last weight is in its unit
  void addTarget(QMenu& menu, const std::string& name);
  void askForInput(const std::string& name);
  void send();

  Session& session_;
  QWidget* owner_;
  std::function<void()> on_sent_;
  command::Stimulate stimulus_{.current_pa = 200};
};

}  // namespace spikehelm::ui::activity
