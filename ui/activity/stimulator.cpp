#include "ui/activity/stimulator.h"

#include <QBoxLayout>
#include <QDialog>
#include <QMenu>

#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/window/stimulus_form.h"

namespace spikehelm::ui::activity {
namespace {

constexpr size_t kMostInMenu = 32;

QString asMenuText(const std::string& name) {
  return text(name).left(60).replace('&', "&&").replace('\t', ' ');
}

QString describeInput(const command::Stimulate& stimulus) {
  const QString input =
      stimulus.rate_hz != 0
          ? QString("%1 spikes/s of %2 pA").arg(formatValue(stimulus.rate_hz), formatValue(stimulus.weight))
          : formatValue(stimulus.current_pa) + " pA";
  return input + " for " + formatDuration(stimulus.duration_ms);
}

}  // namespace

Stimulator::Stimulator(Session& session, QWidget* owner, std::function<void()> on_sent)
    : session_(session), owner_(owner), on_sent_(std::move(on_sent)) {}

void Stimulator::serve(QWidget* view, std::function<std::optional<Target>(QPointF)> target_at) {
  view->setContextMenuPolicy(Qt::CustomContextMenu);
  QObject::connect(view, &QWidget::customContextMenuRequested, owner_,
                   [this, view, target_at = std::move(target_at)](QPoint point) {
                     if (session_.latest() == nullptr) return;
                     if (const std::optional<Target> target = target_at(point))
                       popUp(target, view->mapToGlobal(point));
                   });
}

void Stimulator::addTarget(QMenu& menu, const std::string& name) {
  menu.addAction("Stimulate " + asMenuText(name) + '\t' + describeInput(stimulus_), owner_, [this, name] {
    stimulus_.target = name;
    send();
  });
}

void Stimulator::popUp(std::optional<Target> target, QPoint on_screen) {
  const RunInfo& run = session_.history()->run();
  if (run.areas.empty()) return;
  auto* menu = new QMenu(owner_);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  menu->setAccessibleName("Stimulate");
  std::string first = run.areas[target ? target->area : 0].name;
  if (target) {
    const std::string area = first;
    addTarget(*menu, area);
    if (target->population) first = run.populations[*target->population].name;
    if (first != area) addTarget(*menu, first);
    std::vector<std::string> names;
    for (const PopulationInfo& population : run.populations) {
      if (population.area == target->area && names.size() < kMostInMenu) names.push_back(population.name);
    }
    if (names.size() > 1) {
      QMenu* populations = menu->addMenu("Populations of " + asMenuText(area));
      for (const std::string& name : names) addTarget(*populations, name);
    }
  } else {
    for (size_t area = 0; area < std::min(run.areas.size(), kMostInMenu); ++area)
      addTarget(*menu, run.areas[area].name);
  }
  menu->addSeparator();
  menu->addAction("Other input…", owner_, [this, first] { askForInput(first); });
  if (!session_.canSteer()) {
    menu->addAction(session_.isLive() ? "This window only watches."
                                      : "Only a running engine can be stimulated.");
    for (QAction* action : menu->actions()) action->setEnabled(false);
  }
  menu->popup(on_screen);
}

void Stimulator::askForInput(const std::string& name) {
  auto* dialog = new QDialog(owner_);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle("Stimulate");
  auto* form = new StimulusForm;
  form->setTargets(session_.history()->run());
  stimulus_.target = name;
  form->setStimulus(stimulus_);
  (new QVBoxLayout(dialog))->addWidget(form);
  QObject::connect(form, &StimulusForm::submitted, dialog, [this, dialog, form] {
    stimulus_ = form->stimulus();
    dialog->accept();
    send();
  });
  dialog->open();
}

void Stimulator::send() {
  if (!session_.canSteer()) return;
  session_.request(stimulus_);
  on_sent_();
}

}  // namespace spikehelm::ui::activity
