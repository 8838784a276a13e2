// Walks through every lesson in presenter mode at 1280x720, against 16 real ranks.
#include <QApplication>
#include <QLabel>
#include <QSlider>
#include <QStatusBar>
#include <QTabBar>

#include "app/view/lesson.h"
#include "app/view/options.h"
#include "app/view/viewer.h"
#include "tests/ui/driving.h"
#include "ui/widgets/plot_view.h"
#include "ui/workspaces/collectives/collectives_workspace.h"
#include "ui/workspaces/collectives/lesson_page.h"
#include "ui/workspaces/collectives/round_view.h"

using namespace spikehelm;
using namespace spikehelm::test;
using namespace spikehelm::ui;

class LessonsTest : public QObject {
  Q_OBJECT

  std::unique_ptr<view::Viewer> viewer_;
  LessonPage* page_ = nullptr;

  QString said(const char* name) const {
    const auto* label = page_->findChild<QLabel*>(name);
    return label->isVisible() ? label->text() : QString();
  }

  const RoundFigure& rounds(const char* name) const {
    return dynamic_cast<RoundView&>(*page_->findChild<QWidget*>(name)).figure();
  }

  const Plot& plot(const char* name) const {
    return dynamic_cast<PlotView&>(*page_->findChild<QWidget*>(name)).plot();
  }

  void checkTextFits() const {
    QTest::qWait(20);  // lays the page out
    QCOMPARE(viewer_->window().size(), QSize(1280, 720));
    const auto* card = page_->findChild<QWidget*>("Lesson text");
    for (const QWidget* part : card->findChildren<QWidget*>()) {
      if (!part->isVisible()) continue;
      const QSize needed =
          part->hasHeightForWidth() ? QSize(0, part->heightForWidth(part->width())) : part->sizeHint();
      QVERIFY2(part->fontInfo().pixelSize() >= 18, qPrintable(part->objectName()));
      QVERIFY2(needed.width() <= part->width() && needed.height() <= part->height(),
               qPrintable(part->objectName()));
      QVERIFY2(card->rect().contains(part->geometry()), qPrintable(part->objectName()));
    }
  }

  void predictAndRun(int number, const QString& prediction) {
    QVERIFY(said("Lesson title").startsWith(QString::number(number)));
    QVERIFY(said("Question").endsWith('?'));
    QVERIFY(said("Verdict").isEmpty() && said("Moral").isEmpty());
    QVERIFY(!page_->findChild<QAbstractButton*>("Run it")->isEnabled());
    checkTextFits();
    const qsizetype choice = page_->lesson().choices.indexOf(prediction);
    QVERIFY(choice >= 0);
    click(*page_, qPrintable(QString("Choice %1").arg(choice + 1)));
    click(*page_, "Run it");
    QTRY_VERIFY_WITH_TIMEOUT(page_->finding() || !page_->problem().isEmpty(), kPatienceMs);
    QCOMPARE(page_->problem(), QString());
    QVERIFY(!said("Moral").isEmpty());
    checkTextFits();
  }

 private slots:
  void initTestCase() {
    applyTheme();
    viewer_ = std::make_unique<view::Viewer>();
    std::vector<std::string> command = view::lessonEngineCommand(16);
    command[0] = program("spikehelm");
    viewer_->start(command);
    MainWindow& window = viewer_->window();
    window.selectWorkspace("collectives");
    page_ = &CollectivesWorkspace::in(window).openLesson(1);
    window.resize(1280, 720);
    window.show();
    QTRY_VERIFY_WITH_TIMEOUT(page_->isVisible() && !said("Question").isEmpty(), kPatienceMs);
    const auto* tabs = window.findChild<QTabBar*>("Workspaces");
    QVERIFY(tabs->width() >= tabs->sizeHint().width());
    click(window, "Present");
    QVERIFY(!window.statusBar()->isVisible() && !tabs->isVisible());
  }

  void aWrongPredictionIsCorrectedByTheRun() {
    QCOMPARE(rounds("Right rounds").counts, "Not run yet");
    predictAndRun(1, "8 rounds");
    QCOMPARE(said("Verdict"), "The run says: 4 rounds.");
    QCOMPARE(said("Evidence"),
             "The tree took 4 rounds and 15 messages. Linear took 15 rounds and 15 messages.");
    for (const size_t messages : {1, 2, 4, 8}) {
      QCOMPARE(rounds("Left rounds").arrows.back().size(), size_t{1});
      QCOMPARE(rounds("Right rounds").arrows.back().size(), messages);
      click(*page_, "Next");
    }
    QCOMPARE(rounds("Right rounds").caption, "Finished after 4 rounds");
    QVERIFY(rounds("Left rounds").caption.startsWith("Round 5"));
    click(*page_, "Again");
    predictAndRun(1, "4 rounds");
    QCOMPARE(said("Verdict"), "As you predicted.");
  }

  void doublingMovesAsManyBytesAsTheRing() {
    click(*page_, "Next lesson");
    predictAndRun(2, "Exactly as many");
    QCOMPARE(said("Verdict"), "As you predicted.");
    QVERIFY(rounds("Left rounds").counts.startsWith("15 rounds · 240 messages"));
    QVERIFY(rounds("Right rounds").counts.startsWith("4 rounds · 64 messages"));
  }

  void subtractionDependsOnTheBrackets() {
    click(*page_, "Next lesson");
    predictAndRun(3, "Yes, for both operators");
    QCOMPARE(said("Verdict"), "The run says: Only when they add.");
    QCOMPARE(said("Evidence"), "The sums were 136 and 136. The differences were −134 and 0.");
    click(*page_, "Next");
    QCOMPARE(rounds("Left rounds").brackets, "Rank 0 holds −4 = ((1 − 2) − 3)");
    QCOMPARE(rounds("Right rounds").brackets, "Rank 0 holds 0 = ((1 − 2) − (3 − 4))");
  }

  // Whatever the times were, the verdict must be theirs.
  void thePingPongDecides() {
    click(*page_, "Next lesson");
    predictAndRun(4, "Under 4 times as long");
    const std::vector<QPointF>& samples = plot("Lesson plot 1").lines.back().points;
    QCOMPARE(samples.size(), size_t{12});
    QCOMPARE(samples[3].x(), 64.0);
    QCOMPARE(said("Verdict") == "As you predicted.", samples[3].y() < 4 * samples[0].y());
  }

  void theCortexTriesThreeExchangesAndGoesOnAsBefore() {
    Session& session = viewer_->session();
    session.request("exchange bruck");
    QTRY_COMPARE_WITH_TIMEOUT(session.latest()->exchange, "bruck", kPatienceMs);
    click(*page_, "Next lesson");
    predictAndRun(5, "Fewer messages, more bytes");
    QCOMPARE(said("Verdict"), "As you predicted.");
    const std::vector<Bar>&messages = plot("Lesson plot 1").bars, &bytes = plot("Lesson plot 2").bars;
    QCOMPARE(messages.at(1).to, 16.0 * 15);
    QCOMPARE(messages.at(2).to, 16.0 * 4);
    QVERIFY(std::abs(bytes.at(1).to - 15 * 8) < 12);  // the ring takes each spike to all the others
    QVERIFY(!page_->findChild<QWidget*>("Next lesson")->isVisible());
    QTRY_VERIFY_WITH_TIMEOUT(session.latest()->exchange == "bruck" && !session.latest()->paused, kPatienceMs);
    QCOMPARE(session.latest()->speed_limit, 0.02);
  }

  void anotherWorkspaceEndsThePresentation() {
    viewer_->window().selectWorkspace("memory");
    QVERIFY(viewer_->window().statusBar()->isVisible());
    QCOMPARE(page_->findChild<QLabel*>("Story")->fontInfo().pixelSize(), static_cast<int>(Type::control));
  }

  void theCommandChecksItsArguments() {
    const view::Options usual = view::parseOptions({"--lesson"});
    QVERIFY(usual.teach && usual.ranks == 16 && !usual.lesson && !usual.run);
    const view::Options given = view::parseOptions({"--lesson", "3", "--ranks=6", "--present"});
    QVERIFY(given.lesson == 3 && given.ranks == 6 && given.present);
    for (const char* bad : {"0", "6", "1.5", "two", "--ranks=1", "--ranks=65", "--ranks", "--tour"})
      QVERIFY_THROWS_EXCEPTION(InputError, view::parseOptions({"--lesson", bad}));
    QVERIFY_THROWS_EXCEPTION(InputError, view::parseOptions({"--lesson", "1", "2"}));
    QVERIFY_THROWS_EXCEPTION(InputError, view::parseOptions({"folder", "--ranks=4"}));
  }

  void cleanupTestCase() { viewer_.reset(); }
};

QTEST_MAIN(LessonsTest)
#include "lessons_test.moc"
