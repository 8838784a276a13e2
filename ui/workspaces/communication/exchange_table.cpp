#include "ui/workspaces/communication/exchange_table.h"

#include <QGridLayout>
#include <QPainter>
#include <QPushButton>

#include "ui/store/exchange_wording.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/panel.h"
#include "ui/workspaces/communication/measures.h"

namespace spikehelm::ui {

// Bytes by kind, side by side.
class PartsBar : public QWidget {
 public:
  PartsBar() { setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding); }

  void setParts(std::vector<BytePart> parts, double full_bytes) {
    parts_ = std::move(parts);
    full_bytes_ = full_bytes;
    update();
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    if (!(full_bytes_ > 0)) return;
    QPainter painter(this);
    double left = 0;
    for (const BytePart& part : parts_) {
      const double length = std::min(part.bytes / full_bytes_, 1.0) * width();
      painter.fillRect(QRectF(left, height() / 2.0 - 4, length, 8), themed(part.kind.color));
      left += length;
    }
  }

 private:
  std::vector<BytePart> parts_;
  double full_bytes_ = 0;
};

namespace {

const Metric kTransferTime("Transfer", "wall s/s", Metric::Statistic::rate, transferSeconds);
const Metric kWaitingTime("Waiting", "wall s/s", Metric::Statistic::rate, &RankSample::wait_s);

}  // namespace

ExchangeTable::ExchangeTable(Session& session)
    : SettingTable(
          session, &Frame::exchange, "exchange",
          {{"Exchange", "", "The spikes are the same with every exchange.", 124},
           {"Traffic is", "",
            "Measured traffic is counted at each send. Logical traffic is what the MPI library was asked to "
            "deliver, by paths of its own.",
            66},
           {"Messages", "all ranks", "Empty messages count too.", 72, Qt::AlignRight},
           {"Bytes", "all ranks", "Spikes and padding, without MPI's envelopes.", 62, Qt::AlignRight},
           {"", "", "", 62, Qt::AlignRight},
           {"Useful", "of bytes", "The share of the bytes that are spikes which their receiver needs.", 58,
            Qt::AlignRight},
           {"Transfer", "measured", "Wall time for packing, sending and receiving: the mean over the ranks.",
            64, Qt::AlignRight},
           {"Waiting", "measured",
            "Wall time with nothing to do but wait: the mean over the ranks. It includes waiting for a "
            "busier rank, or for one that has no core.",
            62, Qt::AlignRight},
           {"Real-time factor", "measured", "Wall time over model time. Less is faster.", 124,
            Qt::AlignRight}}) {
  grid().setContentsMargins(6, 0, 4, 0);
  grid().setHorizontalSpacing(8);
  grid().setVerticalSpacing(1);
  for (const ExchangeWords& words : kExchangeWords) addExchange(words);
}

void ExchangeTable::addExchange(const ExchangeWords& words) {
  const auto line = [&](const char* what, Qt::Alignment alignment = Qt::AlignRight) {
    return new TextLine(QString("%1 of %2").arg(what, words.name), Type::body, false, alignment);
  };
  const Row row{.words = &words,
                .name = line("Name", Qt::AlignLeft),
                .kind = line("Kind", Qt::AlignLeft),
                .messages = line("Messages"),
                .bytes = line("Bytes"),
                .useful = line("Useful share"),
                .transfer = line("Transfer"),
                .waiting = line("Waiting"),
                .factor = line("Real-time factor"),
                .parts = new PartsBar};
  rows_.push_back(row);
  row.kind->setText(trafficKind(words.name), theme().muted);
  QPushButton* button = makeButton("Switch", QString("Switch to %1").arg(words.name),
                                   QString("Use %1: %2.").arg(words.name, words.meaning));
  button->setFixedHeight(20);
  const int at = addRow(words.name, button);
  int column = 0;
  for (QWidget* cell : std::initializer_list<QWidget*>{row.name, row.kind, row.messages, row.bytes, row.parts,
                                                       row.useful, row.transfer, row.waiting, row.factor}) {
    grid().addWidget(cell, at, column++);
  }
}

void ExchangeTable::refresh(double unit_ms) {
  const auto trialOf = [&](const Row& row) {
    const Trial* trial = session().history()->exchangeTrials().find(row.words->name);
    return trial != nullptr && !trial->frames.empty() ? trial : nullptr;
  };
  double most_bytes = 0;
  for (const Row& row : rows_) {
    if (const Trial* trial = trialOf(row)) most_bytes = std::max(most_bytes, volumeOf(*trial).bytes);
  }
  for (const Row& row : rows_) {
    const bool in_use = isInUse(row.words->name);
    row.name->setText(row.words->name, in_use ? theme().accent : theme().text);
    QString help = QString("%1: %2.").arg(row.words->name, row.words->meaning);
    if (const Trial* trial = trialOf(row)) {
      showCost(row, *trial, unit_ms / 1000, most_bytes);
      help += QString("\nIts figures cover %1 to %2.")
                  .arg(formatModelTime(trial->time().from_ms), formatModelTime(trial->time().to_ms));
    } else {
      row.messages->setText(in_use ? "not run yet" : "not tried", theme().muted);
      for (TextLine* line : {row.bytes, row.useful, row.transfer, row.waiting, row.factor}) line->setText({});
      row.parts->setParts({}, 0);
    }
    row.name->setToolTip(asTooltip(help));
  }
  refreshButtons();
}

void ExchangeTable::showCost(const Row& row, const Trial& trial, double unit_s, double most_bytes) {
  const Volume volume = volumeOf(trial);
  row.messages->setText(formatValue(unit_s * volume.messages));
  row.bytes->setText(formatTraffic(unit_s * volume.bytes));
  row.parts->setParts(partsOf(volume), most_bytes);
  row.parts->setToolTip(asTooltip(describeParts(volume)));
  row.useful->setText(volume.bytes > 0 ? formatShare(volume.usefulBytes() / volume.bytes) : "–");
  const double ranks = session().history()->run().ranks;
  row.transfer->setText(formatSeconds(unit_s * trial.perModelSecond(kTransferTime) / ranks));
  row.waiting->setText(formatSeconds(unit_s * trial.perModelSecond(kWaitingTime) / ranks));
  row.factor->setText(formatValue(trial.perModelSecond(kWallTime)) + (trial.isLimited() ? " (limited)" : ""));
}

}  // namespace spikehelm::ui
