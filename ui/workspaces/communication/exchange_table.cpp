#include "ui/workspaces/communication/exchange_table.h"

#include <QGridLayout>
#include <QPainter>
#include <QPushButton>

#include "ui/store/exchange_wording.h"
#include "ui/store/session.h"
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

constexpr double kHeldShare = 0.9;  // of the speed limit, above which the limit sets the speed

QString formatSeconds(double seconds) {
  return seconds < 1e-3 ? formatValue(1e6 * seconds) + " µs" : formatDuration(1000 * seconds);
}

}  // namespace

ExchangeTable::ExchangeTable(Session& session) : session_(session), grid_(new QGridLayout(this)) {
  grid_->setContentsMargins(6, 0, 4, 0);
  grid_->setHorizontalSpacing(8);
  grid_->setVerticalSpacing(1);
  addHeadings();
  for (const ExchangeWords& words : kExchangeWords) addRow(words);
}

void ExchangeTable::addHeadings() {
  struct Heading {
    const char *title, *source, *help;
    int stretch;
    Qt::Alignment alignment = Qt::AlignRight;
  };
  const std::array headings = {
      Heading{"Exchange", "", "The spikes are the same with every exchange.", 124, Qt::AlignLeft},
      Heading{
          "Traffic is", "",
          "Measured traffic is counted at each send. Logical traffic is what the MPI library was asked to "
          "deliver, by paths of its own.",
          66, Qt::AlignLeft},
      Heading{"Messages", "all ranks", "Empty messages count too.", 72},
      Heading{"Bytes", "all ranks", "Spikes and padding, without MPI's envelopes.", 62},
      Heading{"", "", "", 62},
      Heading{"Useful", "of bytes", "The share of the bytes that are spikes which their receiver needs.", 58},
      Heading{"Transfer", "measured",
              "Wall time for packing, sending and receiving: the mean over the ranks.", 64},
      Heading{
          "Waiting", "measured",
          "Wall time with nothing to do but wait: the mean over the ranks. It includes waiting for a busier "
          "rank, or for one that has no core.",
          62},
      Heading{"Real-time factor", "measured", "Wall time over model time. Less is faster.", 124}};
  int column = 0;
  for (const Heading& heading : headings) {
    auto* title = new TextLine(Type::body, true);
    auto* source = new TextLine(Type::tick);
    title->setText(heading.title);
    source->setText(heading.source, theme().muted);
    for (TextLine* line : {title, source}) {
      line->setAlignment(heading.alignment);
      line->setFixedHeight(line->fontMetrics().height());
      if (!title->text().isEmpty()) line->setToolTip(asTooltip(heading.help));
      grid_->addWidget(line, line == title ? 0 : 1, column);
    }
    grid_->setColumnStretch(column++, heading.stretch);
  }
}

void ExchangeTable::addRow(const ExchangeWords& words) {
  const auto line = [&](const char* what, Qt::Alignment alignment = Qt::AlignRight) {
    auto* made = new TextLine;
    made->setObjectName(QString("%1 of %2").arg(what, words.name));
    made->setAccessibleName(made->objectName());
    made->setAlignment(alignment);
    return made;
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
                .parts = new PartsBar,
                .button = makeButton("Switch", QString("Switch to %1").arg(words.name),
                                     QString("Use %1: %2.").arg(words.name, words.meaning))};
  row.kind->setText(trafficKind(words.name), theme().muted);
  row.button->setFixedHeight(20);
  row.button->setFocusPolicy(Qt::TabFocus);
  connect(row.button, &QPushButton::clicked, this,
          [this, &words] { session_.request(fmt::format("exchange {}", words.name)); });

  const int at = 2 + static_cast<int>(rows_.size());
  int column = 0;
  for (QWidget* cell :
       std::initializer_list<QWidget*>{row.name, row.kind, row.messages, row.bytes, row.parts, row.useful,
                                       row.transfer, row.waiting, row.factor, row.button}) {
    grid_->addWidget(cell, at, column++);
  }
  grid_->setRowStretch(at, 1);
  rows_.push_back(row);
}

void ExchangeTable::refresh(bool per_window) {
  const ExchangeTrials& trials = session_.history()->exchangeTrials();
  double most_bytes_per_ms = 0;
  for (const ExchangeWords& words : kExchangeWords) {
    if (const auto cost = trials.find(words.name))
      most_bytes_per_ms = std::max(most_bytes_per_ms, cost->volume.bytes / cost->model_ms);
  }
  const int marked = std::exchange(row_in_use_, -1);
  for (const Row& row : rows_) {
    const bool in_use = session_.frameInControl()->exchange == row.words->name;
    if (in_use) row_in_use_ = static_cast<int>(&row - rows_.data());
    row.name->setText(row.words->name, in_use ? theme().accent : theme().text);
    row.button->setText(in_use ? "In use" : "Switch");
    row.button->setEnabled(!in_use && session_.canSteer());
    QString help = QString("%1: %2.").arg(row.words->name, row.words->meaning);
    if (const auto cost = trials.find(row.words->name)) {
      showCost(row, *cost, per_window, most_bytes_per_ms);
      help += QString("\nIts figures cover %1 to %2.")
                  .arg(formatModelTime(cost->range.from_ms), formatModelTime(cost->range.to_ms));
    } else {
      row.messages->setText(in_use ? "not run yet" : "not tried", theme().muted);
      for (TextLine* line : {row.bytes, row.useful, row.transfer, row.waiting, row.factor}) line->setText({});
      row.parts->setParts({}, 0);
    }
    row.name->setToolTip(asTooltip(help));
  }
  if (marked != row_in_use_) update();
}

void ExchangeTable::showCost(const Row& row, const ExchangeCost& cost, bool per_window,
                             double most_bytes_per_ms) {
  const RunInfo& run = session_.history()->run();
  const double per_unit = (per_window ? run.window_steps * run.dt_ms : 1000) / cost.model_ms;
  const Volume& volume = cost.volume;
  const bool counts_needed = Volume::countsNeeded(run, row.words->name);
  row.messages->setText(formatValue(per_unit * volume.messages));
  row.bytes->setText(formatTraffic(per_unit * volume.bytes));
  row.parts->setParts(partsOf(volume, counts_needed), most_bytes_per_ms * cost.model_ms);
  row.parts->setToolTip(asTooltip(describeParts(volume, counts_needed)));
  if (counts_needed && volume.bytes > 0) {
    row.useful->setText(formatShare(volume.usefulBytes() / volume.bytes));
  } else {
    row.useful->setText(counts_needed ? "–" : "unknown", theme().muted);
  }
  row.transfer->setText(formatSeconds(per_unit * cost.transfer_s));
  row.waiting->setText(formatSeconds(per_unit * cost.wait_s));
  const double factor = 1000 * cost.wall_s / cost.model_ms;
  const bool held = cost.speed_limit > 0 && kHeldShare * cost.speed_limit * factor < 1;
  row.factor->setText(formatValue(factor) + (held ? " (limited)" : ""));
}

void ExchangeTable::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  for (int row = 0; row < static_cast<int>(rows_.size()); ++row) {
    const QRect cell = grid_->cellRect(row + 2, 0);
    painter.fillRect(0, cell.top() - 1, width(), row == row_in_use_ ? cell.height() + 1 : 1, theme().control);
  }
}

}  // namespace spikehelm::ui
