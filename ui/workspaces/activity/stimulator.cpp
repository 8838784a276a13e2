#include "ui/workspaces/activity/stimulator.h"

#include <QBoxLayout>
#include <QDialog>
#include <QMenu>

#include "ui/store/session.h"
#include "ui/store/targets.h"
#include "ui/store/wording.h"
#include "ui/widgets/stimulus_form.h"

namespace spikehelm::ui::activity {
namespace {

constexpr size_t kMostInMenu = 32;

QString asMenuText(const std::string& name) {
  return text(name).left(60).replace('&', "&&").replace('\t', ' ');
}

QString describeInput(const command::Stimulate& stimulus, const QString& unit) {
  const QString input = stimulus.rate_hz != 0
                            ? QString("%1 spikes/s of %2 %3")
                                  .arg(formatValue(stimulus.rate_hz), formatValue(stimulus.weight), unit)
                            : formatValue(stimulus.current_pa) + " pA";
  const QString sine = stimulus.frequency_hz > 0 ? " at " + formatValue(stimulus.frequency_hz) + " Hz" : "";
  return input + sine + " for " + formatDuration(stimulus.duration_ms);
}

}  // namespace

Stimulator::Stimulator(Session& session, QWidget* owner, std::function<void()> on_sent)
    : session_(session), owner_(owner), on_sent_(std::move(on_sent)) {}

void Stimulator::addContextMenuTo(QWidget* view, std::function<std::optional<Target>(QPointF)> target_at) {
  view->setContextMenuPolicy(Qt::CustomContextMenu);
  QObject::connect(view, &QWidget::customContextMenuRequested, owner_,
                   [this, view, target_at = std::move(target_at)](QPoint point) {
                     if (session_.latest() == nullptr) return;
                     if (const std::optional<Target> target = target_at(point))
                       popUp(target, view->mapToGlobal(point));
                   });
}

bool Stimulator::suitsInput(const std::string& name) const {
  const RunInfo& run = session_.history()->run();
  return stimulus_.rate_hz == 0 || weightUnit(run, name) == weightUnit(run, stimulus_.target);
}

void Stimulator::addTarget(QMenu& menu, const std::string& name) {
  const QString title = "Stimulate " + asMenuText(name);
  if (!suitsInput(name)) {
    menu.addAction(title + "…", owner_, [this, name] { askForInput(name); });
    return;
  }
  const QString input = describeInput(stimulus_, weightUnit(session_.history()->run(), name));
  menu.addAction(title + '\t' + input, owner_, [this, name] {
    stimulus_.target = name;
    send();
  });
}

void Stimulator::popUp(std::optional<Target> target, QPoint on_screen) {
  const RunInfo& run = session_.history()->run();
  const std::vector<std::string> targets = stimulusTargets(run);
  if (targets.empty()) return;
  const auto offer = [&](std::vector<std::string>& names, const std::string& name) {
    if (names.size() < kMostInMenu && std::ranges::count(targets, name) > std::ranges::count(names, name))
      names.push_back(name);
  };
  std::vector<std::string> direct, populations;
  if (target) {
    offer(direct, run.areas[target->area].name);
    if (target->population) offer(direct, run.populations[*target->population].name);
    for (const PopulationInfo& population : run.populations) {
      if (population.area == target->area) offer(populations, population.name);
    }
  } else {
    for (const AreaInfo& area : run.areas) offer(direct, area.name);
  }

  auto* menu = new QMenu(owner_);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  menu->setAccessibleName("Stimulate");
  for (const std::string& name : direct) addTarget(*menu, name);
  if (target && direct.empty())
    menu->addAction(asMenuText(run.areas[target->area].name) + " only replays spikes.")->setEnabled(false);
  if (target && populations.size() > 1) {
    QMenu* submenu = menu->addMenu("Populations of " + asMenuText(run.areas[target->area].name));
    for (const std::string& name : populations) addTarget(*submenu, name);
  }
  menu->addSeparator();
  const std::string first = target && !direct.empty() ? direct.back() : targets.front();
  menu->addAction("Other input…", owner_, [this, first] { askForInput(first); });
  menu->addAction("Cancel all stimuli and trials", owner_, [this] { session_.request("cancel"); });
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
  form->setStimulus(stimulus_);
  form->setTarget(name);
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
  session_.request(to_text(stimulus_));
  on_sent_();
}

}  // namespace spikehelm::ui::activity
