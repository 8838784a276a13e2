#include "ui/workspaces/machines/machine_controls.h"

#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QSpinBox>
#include <bit>

#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"
#include "ui/workspaces/machines/topology_comparison.h"

namespace spikehelm::ui {
namespace {

constexpr int kCollectives = Names<Collective>::all.size();

struct Figure {
  const char *name, *unit, *help;
  double LinkCosts::*member;
  double per_unit;
};

constexpr std::array kFigures = {
    Figure{"Latency", " µs", "The time for a node to start or take a message.", &LinkCosts::latency_s, 1e-6},
    Figure{"Per hop", " µs", "The delay of each link on a message's way. A ping-pong cannot measure it.",
           &LinkCosts::hop_s, 1e-6},
    Figure{"Bandwidth", " GB/s", "Of each link in each direction, and of a node.", &LinkCosts::bytes_per_s,
           1e9}};

// Any number can be typed, and the arrows go by powers of two.
class DoublingBox : public QSpinBox {
 public:
  DoublingBox(const QString& name, const QString& help, int least, int most, int usual) {
    nameControl(this, name, help);
    setRange(least, most);
    setValue(usual);
    setKeyboardTracking(false);
  }

  void stepBy(int steps) override {
    const auto now = static_cast<uint32_t>(value());
    setValue(static_cast<int>(steps > 0 ? std::bit_ceil(now + 1) : std::bit_floor(now - 1)));
  }
};

void addLabelled(QHBoxLayout* row, const QString& words, QWidget* control) {
  QLabel* label = makeLabel(words);
  label->setBuddy(control);
  if (row->count() == 0) label->setFixedWidth(label->fontMetrics().horizontalAdvance("Topology "));
  row->addWidget(label);
  row->addWidget(control);
  row->addSpacing(6);
}

}  // namespace

MachineControls::MachineControls(Session& session, std::function<void()> changed,
                                 const std::function<void()>& sample)
    : session_(session),
      changed_(std::move(changed)),
      topology_(makeChoice("Topology", "The network that is drawn, and that the scaling is predicted for.")),
      traffic_(makeChoice("Machine traffic", "A collective with a rank on each node, or this run's spikes.")),
      algorithm_(makeChoice("Machine algorithm", "The collective's algorithm.")),
      nodes_(new DoublingBox("Nodes", "2 to 4,096. A hypercube needs a power of two.", 2, kMostNodes, 64)),
      bytes_(new DoublingBox("Machine block size", "What one rank has for another, or a reduction's vector.",
                             1, kMostBlockBytes, 65'536)),
      measure_(
          makeButton("Measure", "Measure the links",
                     "Takes the latency and bandwidth from a ping-pong between two of the run's ranks.")),
      sample_(new TextLine("Sample", Type::body, false, Qt::AlignRight)),
      source_(new TextLine("Source of the link figures")) {
  setLayout(makeColumn({makeTrafficRow(sample), makeLinkRow()}, 4, {12, 6, 10, 6}));
  listAlgorithms();
  showCosts();

  const auto allowMeasuring = [this] {
    measure_->setEnabled(session_.canSteer() && session_.history()->run().ranks > 1);
  };
  allowMeasuring();
  connect(&session_, &Session::stateChanged, this, allowMeasuring);
}

QLayout* MachineControls::makeTrafficRow(const std::function<void()>& sample) {
  for (const Topology each : kTopologies) topology_->addItem(topologyLabel(each), text(name_of(each)));
  topology_->setCurrentIndex(static_cast<int>(Topology::torus));
  for (const char* name : Names<Collective>::all) traffic_->addItem(name, name);
  traffic_->addItem("spikes, as recorded", "ranks");
  traffic_->addItem("spikes, tiles dealt out", "tiles");
  traffic_->setCurrentIndex(static_cast<int>(Collective::allgather));
  algorithm_->addItem("recursive-doubling", "recursive-doubling");
  algorithm_->setFixedWidth(algorithm_->sizeHint().width());
  bytes_->setSuffix(" B");

  connect(traffic_, &QComboBox::activated, this, &MachineControls::listAlgorithms);
  for (QComboBox* box : {topology_, traffic_, algorithm_})
    connect(box, &QComboBox::activated, this, changed_);
  for (QSpinBox* box : {nodes_, bytes_}) connect(box, &QSpinBox::valueChanged, this, changed_);
  QPushButton* again = makeButton("Sample again", "Sample the run again",
                                  "Takes the run's costs and spikes from the last two seconds of wall time.");
  connect(again, &QPushButton::clicked, this, sample);

  auto* row = new QHBoxLayout;
  addLabelled(row, "Topology", topology_);
  addLabelled(row, "Nodes", nodes_);
  addLabelled(row, "Traffic", traffic_);
  addLabelled(row, "Algorithm", algorithm_);
  addLabelled(row, "Block", bytes_);
  row->addWidget(sample_, 1);
  row->addWidget(again);
  return row;
}

QLayout* MachineControls::makeLinkRow() {
  auto* row = new QHBoxLayout;
  for (const Figure& figure : kFigures) {
    QDoubleSpinBox* box = figures_.emplace_back(new QDoubleSpinBox);
    nameControl(box, figure.name, figure.help);
    box->setDecimals(3);
    box->setRange(kLeastLinkCosts.*figure.member / figure.per_unit,
                  kMostLinkCosts.*figure.member / figure.per_unit);
    box->setStepType(QAbstractSpinBox::AdaptiveDecimalStepType);
    box->setSuffix(figure.unit);
    box->setKeyboardTracking(false);
    box->setFixedWidth(box->fontMetrics().horizontalAdvance(QString("000.000") + figure.unit) + 30);
    connect(box, &QDoubleSpinBox::valueChanged, this, [this, figure](double value) {
      costs_.*figure.member = value * figure.per_unit;
      showCosts();
      changed_();
    });
    addLabelled(row, figure.name, box);
  }
  connect(measure_, &QPushButton::clicked, this, [this] { session_.request("ping-pong"); });
  row->addWidget(measure_);
  row->addSpacing(6);
  row->addWidget(source_, 1);
  return row;
}

Topology MachineControls::topology() const { return kTopologies.at(topology_->currentIndex()); }

void MachineControls::setTopology(Topology topology) {
  topology_->setCurrentIndex(static_cast<int>(topology));
  changed_();
}

uint32_t MachineControls::nodes() const { return nodes_->value(); }

std::optional<Collective> MachineControls::collective() const {
  if (traffic_->currentIndex() >= kCollectives) return std::nullopt;
  return static_cast<Collective>(traffic_->currentIndex());
}

Pattern MachineControls::pattern(std::shared_ptr<const RunProfile> profile) const {
  if (const std::optional<Collective> chosen = collective()) {
    return CollectiveSpec{*chosen, algorithms_for(*chosen).at(algorithm_->currentIndex()), 0,
                          static_cast<uint64_t>(bytes_->value())};
  }
  if (!profile) return {};
  return SpikeTraffic{std::move(profile), static_cast<Mapped>(traffic_->currentIndex() - kCollectives)};
}

void MachineControls::listAlgorithms() {
  const std::optional<Collective> chosen = collective();
  algorithm_->setEnabled(chosen.has_value());
  bytes_->setEnabled(chosen.has_value());
  if (!chosen) return;
  const QVariant before = algorithm_->currentData();
  algorithm_->clear();
  for (const Algorithm each : algorithms_for(*chosen))
    algorithm_->addItem(text(name_of(each)), text(name_of(each)));
  algorithm_->setCurrentIndex(std::max(0, algorithm_->findData(before)));
}

void MachineControls::showSample(const QString& words) { sample_->setText(words, theme().muted); }

void MachineControls::followPingPong() {
  const std::deque<Outcome>& outcomes = session_.history()->answers();
  for (auto outcome = outcomes.rbegin(); outcome != outcomes.rend(); ++outcome) {
    const std::optional<LinkCosts> measured = measured_costs(*outcome, costs_);
    if (!measured) continue;
    if (ping_pong_ && ping_pong_->details == outcome->details) return;
    ping_pong_ = *outcome;
    costs_ = *measured;
    showCosts();
    return changed_();
  }
}

void MachineControls::showCosts() {
  for (size_t i = 0; i < kFigures.size(); ++i) {
    const QSignalBlocker quiet(figures_[i]);
    figures_[i]->setValue(costs_.*kFigures[i].member / kFigures[i].per_unit);
  }
  QStringList measured;
  if (const std::optional<LinkCosts> fit = ping_pong_ ? measured_costs(*ping_pong_) : std::nullopt) {
    if (fit->latency_s == costs_.latency_s) measured << "latency";
    if (fit->bytes_per_s == costs_.bytes_per_s) measured << "bandwidth";
  }
  if (measured.isEmpty())
    return source_->setText("These figures are assumptions. Edit them, or measure a ping-pong.",
                            theme().warning);
  const bool crowded = text(ping_pong_->details).remove(' ').contains(R"("oversubscribed":true)");
  source_->setText(QString("The ping-pong at %1 gave the %2%3; the rest is assumed.")
                       .arg(formatModelTime(ping_pong_->time_ms), measured.join(" and "),
                            crowded ? ", distorted by shared cores" : ""),
                   crowded ? theme().warning : theme().muted);
}

}  // namespace spikehelm::ui
