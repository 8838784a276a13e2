#include "ui/shell/status_line.h"

#include <QStatusBar>

#include "engine/base/text.h"
#include "ui/store/memory_wording.h"
#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/widgets/panel.h"

namespace spikehelm::ui {
namespace {

class StatusLine : public QStatusBar {
 public:
  explicit StatusLine(const Session& session)
      : session_(session),
        link_(addField("Link", "The state of the link to the engine.", 11)),
        time_(addField("Model time", "How much time the network has lived through.", 18)),
        speed_(addField("Speed", "The real-time factor is wall time over model time, less pauses.", 31)),
        memory_(addField("Memory", "The memory of all ranks. The Memory workspace has the details.", 38)),
        digest_(
            addField("Spike digest",
                     "A hash of every spike so far. It depends on the model, the seed and the stimuli alone.",
                     24, Qt::AlignRight)) {
    setSizeGripEnabled(false);
    setContentsMargins(10, 0, 10, 2);
    connect(&session_, &Session::stateChanged, this, &StatusLine::showState);
    showState();
  }

 private:
  TextLine* addField(const QString& name, const QString& help, int stretch,
                     Qt::Alignment alignment = Qt::AlignLeft) {
    auto* field = new TextLine(name, Type::body, false, alignment);
    field->setToolTip(asTooltip(help));
    addPermanentWidget(field, stretch);
    return field;
  }

  void showLink() {
    const Frame* frame = session_.latest();
    switch (session_.link()) {
      case LinkState::starting:
        return link_->setText("● Starting", theme().muted);
      case LinkState::live:
        if (frame != nullptr && frame->paused) return link_->setText("● Live, paused", theme().warning);
        return link_->setText("● Live", theme().good);
      case LinkState::finished:
        return link_->setText("● Run ended", theme().muted);
      case LinkState::recording:
        return link_->setText("● Recording", theme().accent);
      case LinkState::lost:
        return link_->setText("● No link", theme().problem);
    }
  }

  void showState() {
    showLink();
    const Frame* frame = session_.frameAtCursor();
    if (frame == nullptr) return;
    if (session_.history()->run().is_program) {
      time_->setText("Wall time " + formatModelTime(frame->end_ms));
      return memory_->setText("Memory " + formatBytes(MemoryUse::of(frame->ranks).resident));
    }
    time_->setText("Model time " + formatModelTime(frame->end_ms));

    const Work work = session_.history()->work(session_.recent());
    const double factor = 1000 * work.wall_s / work.model_ms;
    if (frame->paused || !(factor > 0)) {
      speed_->setText("Speed –");
    } else {
      speed_->setText(QString("Speed %1× real time (real-time factor %2)")
                          .arg(formatValue(1 / factor), formatValue(factor)));
    }

    const RunInfo& run = session_.history()->run();
    const MemoryUse use = MemoryUse::of(frame->ranks);
    if (frame->ranks.empty()) {
      memory_->setText("Memory –");
    } else if (deviceNoun(run).isEmpty()) {
      memory_->setText(
          QString("Memory %1 (synapses %2, index %3)")
              .arg(formatBytes(use.resident), formatBytes(use.host.synapses), formatBytes(use.host.index)));
    } else {
      memory_->setText(QString("Memory %1 resident, %2 %3")
                           .arg(formatBytes(use.resident), formatBytes(use.device.total()), deviceNoun(run)));
    }
    digest_->setText("Spike digest " + text(format_digest(frame->spike_digest)));
  }

  const Session& session_;
  TextLine *link_, *time_, *speed_, *memory_, *digest_;
};

}  // namespace

QStatusBar* makeStatusLine(const Session& session) { return new StatusLine(session); }

}  // namespace spikehelm::ui
