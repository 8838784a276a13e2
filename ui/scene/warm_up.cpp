#include "ui/scene/warm_up.h"

#include "ui/scene/ball_view.h"

namespace spikehelm::ui {
namespace {

// The first wait lets the window draw the run before anything else.
constexpr std::chrono::milliseconds kFirstWait{1000}, kWait{100};

}  // namespace

SceneWarmUp::SceneWarmUp(QWidget& window) : window_(window) {
  timer_.setSingleShot(true);
  timer_.callOnTimeout([this] { step(); });
}

void SceneWarmUp::start() { timer_.start(kFirstWait); }

void SceneWarmUp::step() {
  for (QWidget* part : window_.findChildren<QWidget*>()) {
    auto* view = dynamic_cast<BallView*>(part);
    if (view != nullptr && view->warmUp()) return timer_.start(kWait);
  }
}

}  // namespace spikehelm::ui
