#include "ui/workspaces/experiment/compare_controls.h"

#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QPushButton>

#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/panel.h"

namespace spikehelm::ui::experiment {
namespace {

constexpr int kLineWidth = 150;

QComboBox* makeLineChoice(const QString& name, const QString& help) {
  QComboBox* box = makeChoice(name, help);
  box->setStyleSheet("combobox-popup: 0");  // a list that scrolls, since there may be hundreds
  box->setFixedWidth(kLineWidth);
  return box;
}

}  // namespace

CompareControls::CompareControls(Session& session)
    : session_(session),
      shown_(makeLineChoice("Compared line", "A difference is this line's rate less that of the reference.")),
      reference_(makeLineChoice("Reference line", "The line that the other is measured against.")),
      bin_(makeChoice("Bin of the comparison", "The time over which spikes are counted.")),
      caveats_(new TextLine("Caveats")) {
  connect(shown_, &QComboBox::activated, this,
          [this] { session_.lines().chooseShown(shown_->currentData().toInt()); });
  connect(reference_, &QComboBox::activated, this,
          [this] { session_.lines().chooseReference(reference_->currentData().toInt()); });
  QPushButton* swap = makeButton("Swap", "Swap the lines", "Turns the sign of the difference.");
  swap_ = swap;
  connect(swap, &QPushButton::clicked, this,
          [this] { session_.lines().chooseShown(session_.lines().chosen().reference); });

  connect(bin_, &QComboBox::activated, &session_, &Session::refreshViews);

  QPushButton* open = makeButton("Compare with a run folder…", "Compare with a run folder",
                                 "Takes another run as the reference. Populations are matched by name.");
  connect(open, &QPushButton::clicked, this, &CompareControls::askForRun);
  setLayout(
      makeRow({makeLabel("Compare"), shown_, makeLabel("with"), reference_, swap, bin_, {caveats_, 1}, open},
              8, {4, 0, 0, 0}));
}

void CompareControls::showRun() {
  bin_->clear();
  bin_->addItem("Bin: auto", 0.0);
  for (const double bins : {1, 2, 5, 10, 20, 50, 100}) {
    const double ms = bins * session_.history()->run().bin_ms;
    bin_->addItem("Bin: " + formatDuration(ms), ms);
  }
}

double CompareControls::binMs() const { return bin_->currentData().toDouble(); }

void CompareControls::refresh(const QString& caveats) {
  const Lines& lines = session_.lines();
  const std::vector<LineId> all = lines.all();
  QStringList names;
  for (const LineId line : all) names << lines.name(line);
  const bool changed = std::exchange(names_, names) != names;
  for (const auto& [box, chosen] :
       {std::pair{shown_, lines.chosen().shown}, {reference_, lines.chosen().reference}}) {
    if (changed) {
      box->clear();
      for (size_t i = 0; i < all.size(); ++i) box->addItem(names[i], QString::number(all[i]));
    }
    if (const int index = box->findData(QString::number(chosen)); index != box->currentIndex())
      box->setCurrentIndex(index);
    box->setEnabled(all.size() > 1);
  }
  swap_->setEnabled(all.size() > 1);
  caveats_->setText(caveats, theme().warning);
}

void CompareControls::askForRun() {
  auto* dialog =
      new QFileDialog(window(), "Compare with a run folder", text(session_.folder().parent_path()));
  dialog->setObjectName("Choose a run to compare");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setFileMode(QFileDialog::Directory);
  dialog->setOption(QFileDialog::ShowDirsOnly);
  const auto open = [this](const QString& folder) {
    try {
      session_.lines().openOtherRun(folder.toStdString());
    } catch (const std::exception& error) {
      showProblem(*window(), "Cannot compare", error.what());
    }
  };
  connect(dialog, &QFileDialog::fileSelected, this, open, Qt::QueuedConnection);  // once the dialog has gone
  dialog->open();
}

}  // namespace spikehelm::ui::experiment
