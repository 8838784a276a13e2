#pragma once

#include <functional>

#include "engine/protocol/collective/spec.h"
#include "engine/teaching/machine/patterns.h"
#include "ui/widgets/panel.h"

class QComboBox;
class QDoubleSpinBox;
class QPushButton;
class QSpinBox;

namespace spikehelm::ui {

class Session;

// What the user chooses: the machine, its traffic, and the figures of its links.
class MachineControls : public Card {
 public:
  MachineControls(Session& session, std::function<void()> changed, const std::function<void()>& sample);

  Topology topology() const;
  void setTopology(Topology topology);
  uint32_t nodes() const;
  const LinkCosts& costs() const { return costs_; }
  Pattern pattern(std::shared_ptr<const RunProfile> profile) const;  // a collective needs no profile

  void showSample(const QString& words);
  void followPingPong();  // takes the link figures of a new ping-pong

 private:
  QLayout* makeTrafficRow(const std::function<void()>& sample);
  QLayout* makeLinkRow();
  std::optional<Collective> collective() const;
  void listAlgorithms();
  void showCosts();

  Session& session_;
  std::function<void()> changed_;
  QComboBox *topology_, *traffic_, *algorithm_;
  QSpinBox *nodes_, *bytes_;
  std::vector<QDoubleSpinBox*> figures_;
  QPushButton* measure_;
  TextLine *sample_, *source_;
  LinkCosts costs_;
  std::optional<Outcome> ping_pong_;  // the last one seen
};

}  // namespace spikehelm::ui
