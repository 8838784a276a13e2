#include <QComboBox>
#include <QGridLayout>
#include <QLabel>

#include "ui/store/memory_wording.h"
#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/panel.h"
#include "ui/workspaces/collectives/laboratory_page.h"
#include "ui/workspaces/collectives/scalable_controls.h"
#include "ui/workspaces/collectives/side_by_side_rounds.h"

namespace spikehelm::ui {
namespace {

constexpr std::array kRows = {"This program", "Textbook", "Lower bound"};
constexpr std::array kColumns = {"Rounds", "Messages", "Bytes"};

QString describeBlocked(const Frame& frame) {
  constexpr size_t kMostListed = 6;
  QStringList lines;
  for (const BlockedCall& call :
       std::span(frame.blocked).first(std::min(frame.blocked.size(), kMostListed))) {
    if (!call.function.empty())
      lines << text(fmt::format("Rank {} is in {} at {}, and waits for {}.", call.rank, call.function,
                                call.place, call.awaited));
  }
  if (frame.blocked.size() > kMostListed) lines << "The Calls tab has the others.";
  return lines.join("\n\n");
}

class ProgramPage : public LaboratoryPage {
 public:
  explicit ProgramPage(Session& session) : LaboratoryPage(session) {
    auto* grid = new QGridLayout(table_);
    grid->setContentsMargins({});
    grid->setHorizontalSpacing(16);
    grid->setVerticalSpacing(0);
    for (int i = 0; i < 3; ++i) {
      grid->addWidget(makeLabel(kColumns.at(i)), 0, i + 1, Qt::AlignRight);
      grid->addWidget(makeLabel(kRows.at(i)), i + 1, 0);
      for (int column = 0; column < 3; ++column) {
        QLabel* cell = cells_.at(i).at(column) =
            makeParagraph(QString(kRows.at(i)) + ' ' + kColumns.at(column), Type::body);
        cell->setWordWrap(false);
        grid->addWidget(cell, i + 1, column + 1, Qt::AlignRight);
      }
    }
    textbook_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    auto* summary = new Card;
    summary->setLayout(makeRow({{makeColumn({finding_, choice_}), 1}, table_}, 16, {12, 6, 12, 6}));
    setLayout(makeColumn({summary, {rounds_, 1}}));
    connect(textbook_, &QComboBox::activated, this, &ProgramPage::showPair);
  }

  void showRun() override { seen_.reset(); }

  void refresh() override {
    rounds_->followFocus();
    const History& history = *session_.history();
    const Frame& frame = *history.latest();
    const std::pair now(history.messages().size(), frame.cycle);
    if (std::exchange(seen_, now) == now) return;
    try {
      Recognition found = recognise(history.messages(), frame.cycle, history.run().ranks);
      const bool is_faulty = !found.cycle.empty() || !found.missed.empty();
      setParagraph(finding_, text(found.sentence()), is_faulty ? theme().problem : theme().text);
      rounds_->setNote(found.cycle.empty() ? "No textbook algorithm does the same." : describeBlocked(frame));
      own_ = programExperiment(std::move(found), text(history.run().model));
    } catch (const InputError& error) {
      setParagraph(finding_, QString("There are no rounds to show: %1.").arg(error.what()), theme().warning);
      own_ = nullptr;
    }
    offerTextbooks();
    showPair();
  }

 private:
  const Recognition* recognised() const { return own_ && own_->own->collective ? &*own_->own : nullptr; }

  void offerTextbooks() {
    const Recognition* const found = recognised();
    for (QWidget* part : {choice_, table_}) part->setVisible(found != nullptr);
    if (found == nullptr) return;
    textbook_->clear();
    for (const Algorithm each : algorithms_for(*found->collective))
      textbook_->addItem(text(name_of(each)), text(name_of(each)));
    textbook_->setCurrentText(text(name_of(found->textbook().algorithm)));
  }

  void showPair() {
    const Recognition* const found = recognised();
    if (found == nullptr) return rounds_->setExperiments({own_, nullptr});
    CollectiveSpec spec = found->textbook();
    spec.algorithm = algorithms_for(spec.collective).at(textbook_->currentIndex());
    const ExperimentPtr textbook = scheduledExperiment(spec, found->ranks);
    rounds_->setExperiments({own_, textbook});
    const std::array efforts = {
        found->effort, Effort{textbook->rounds, textbook->messages, textbook->total_bytes}, found->bounds()};
    for (size_t row = 0; row < efforts.size(); ++row) {
      for (size_t column = 0; const auto figure : {&Effort::rounds, &Effort::messages, &Effort::bytes}) {
        const uint64_t value = efforts.at(row).*figure;
        setParagraph(cells_.at(row).at(column++), text(format_count(value)),
                     value > efforts.back().*figure ? theme().warning : theme().text);
      }
    }
  }

  std::optional<std::pair<size_t, std::vector<uint32_t>>> seen_;
  ExperimentPtr own_;
  QLabel* finding_ = makeParagraph("Finding", Type::control, true);
  QComboBox* textbook_ = makeChoice("Textbook algorithm", "The algorithm on the right.");
  QWidget* choice_ = widgetWith(makeRow({makeLabel("Compare it with"), textbook_, spacer()}));
  QWidget* table_ = new QWidget;
  std::array<std::array<QLabel*, 3>, 3> cells_{};
  SideBySideRounds* rounds_ = new SideBySideRounds(session_);
};

}  // namespace

LaboratoryPage* makeProgramPage(Session& session) { return new ProgramPage(session); }

}  // namespace spikehelm::ui
