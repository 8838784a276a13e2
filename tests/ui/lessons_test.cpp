// Walks through every lesson in presenter mode on a 1024x768 projector, against 16 real ranks.
#include <QApplication>
#include <QJsonArray>
#include <QLabel>
#include <QRegularExpression>
#include <QScrollArea>
#include <QScrollBar>
#include <QSlider>
#include <QStatusBar>
#include <QTabBar>

#include "app/view/lesson.h"
#include "app/view/options.h"
#include "app/view/viewer.h"
#include "engine/teaching/machine/patterns.h"
#include "tests/ui/driving.h"
#include "ui/store/wording.h"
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

  // What the engine last answered to a command that begins so.
  QJsonValue answer(const std::string& start) const {
    const auto& all = viewer_->session().history()->answers();
    return detailsOf(*std::find_if(all.rbegin(), all.rend(),
                                   [&](const Outcome& each) { return each.command.starts_with(start); }));
  }

  // Every number in the paragraph, in seconds or bytes if it has a unit, must be the next of these to the
  // digits that are shown.
  void checkFigures(const char* paragraph, const QVariantList& expected) const {
    static const QRegularExpression kFigure(
        R"((?<![\w.])(−?\d+(?:,\d{3})*(?:\.(\d+))?)(?:.(ns|µs|ms|KiB|MiB|GB))?)");
    const QMap<QString, double> units = {{"", 1},          {"ns", 1e-9},     {"µs", 1e-6}, {"ms", 1e-3},
                                         {"KiB", 1 << 10}, {"MiB", 1 << 20}, {"GB", 1e9}};
    qsizetype count = 0;
    for (const QRegularExpressionMatch& match : kFigure.globalMatch(said(paragraph))) {
      const double shown = match.captured(1).replace("−", "-").remove(',').toDouble();
      const double real = expected.value(count++, NAN).toDouble() / units[match.captured(3)];
      QVERIFY2(
          std::abs(shown - real) <= 0.501 * std::pow(10, -match.captured(2).size()),
          qPrintable(QString("%1 is not %2 in: %3").arg(match.captured()).arg(real).arg(said(paragraph))));
    }
    QCOMPARE(count, expected.size());
  }

  void checkTextFits() const {
    QTest::qWait(20);  // lays the page out
    QCOMPARE(viewer_->window().size(), QSize(1024, 768));
    const auto* area = page_->findChild<QScrollArea*>();
    QVERIFY(area->verticalScrollBar()->maximum() == 0 && area->horizontalScrollBar()->maximum() == 0);
    const auto* card = page_->findChild<QWidget*>("Lesson text");
    for (const QWidget* part : card->findChildren<QWidget*>()) {
      if (!part->isVisible()) continue;
      const QSize needed =
          part->hasHeightForWidth() ? QSize(0, part->heightForWidth(part->width())) : part->sizeHint();
      QVERIFY2(part->fontInfo().pixelSize() >= 16, qPrintable(part->objectName()));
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
    window.resize(1024, 768);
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
    checkFigures("Moral", {1, 2, 4, 8, 16});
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
    const auto ring = answer("collective allgather algorithm=ring"),
               doubling = answer("collective allgather algorithm=rec");
    checkFigures("Evidence",
                 {ring["total_bytes"], ring["messages"], doubling["total_bytes"], doubling["messages"]});
    checkFigures("Moral", {});
  }

  void subtractionDependsOnTheBrackets() {
    click(*page_, "Next lesson");
    predictAndRun(3, "Yes, for both operators");
    QCOMPARE(said("Verdict"), "The run says: Only when they add.");
    QCOMPARE(said("Evidence"), "The sums were 136 and 136. The differences were −134 and 0.");
    checkFigures("Moral", {});
    for (const auto& [side, name] :
         {std::pair("Left rounds", "linear"), std::pair("Right rounds", "binomial")}) {
      const bool matches =
          answer(fmt::format("collective reduce algorithm={} operator=subtract", name))["matches_mpi"]
              .toBool();
      QCOMPARE(rounds(side).verdict, matches ? RoundFigure::Verdict::holds : RoundFigure::Verdict::fails);
    }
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
    const QJsonValue link = answer("ping-pong");
    const double one_s = link["samples"][0]["one_way_s"].toDouble(),
                 many_s = link["samples"][3]["one_way_s"].toDouble();
    checkFigures("Evidence", {1, one_s, 64, many_s, many_s / one_s, link["latency_s"],
                              link["bandwidth_bytes_per_s"], std::round(link["crossover_bytes"].toDouble())});
    checkFigures("Moral", {});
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
    checkFigures("Evidence", {messages.at(2).to, messages.at(0).to, bytes.at(2).to, bytes.at(0).to});
    checkFigures("Moral", {bytes.at(1).to});
    QTRY_VERIFY_WITH_TIMEOUT(session.latest()->exchange == "bruck" && !session.latest()->paused, kPatienceMs);
    QCOMPARE(session.latest()->speed_limit, 0.02);
  }

  void aScatterByTheTreeMovesMoreBytes() {
    click(*page_, "Next lesson");
    checkFigures("Story", {16});
    predictAndRun(6, "More");
    QCOMPARE(said("Verdict"), "As you predicted.");
    const auto tree = answer("collective scatter algorithm=binomial"),
               linear = answer("collective scatter algorithm=linear"), gather = answer("collective gather");
    checkFigures("Evidence", {tree["total_bytes"], tree["rounds"], linear["total_bytes"], linear["rounds"],
                              gather["total_bytes"], gather["rounds"]});
    checkFigures("Moral", {tree["message_list"][0]["bytes"]});
  }

  void doublingTradesBytesForRounds() {
    click(*page_, "Next lesson");
    predictAndRun(7, "Fewer rounds, more bytes");
    QCOMPARE(said("Verdict"), "As you predicted.");
    const auto of = [&](const std::string& name) { return answer("collective allreduce algorithm=" + name); };
    checkFigures("Evidence", {of("rec")["rounds"], of("rec")["total_bytes"], of("bin")["rounds"],
                              of("bin")["total_bytes"]});
    checkFigures("Moral", {of("rab")["rounds"], of("rab")["total_bytes"]});
  }

  void theTreeLosesWithLargeMessages() {
    click(*page_, "Next lesson");
    predictAndRun(8, "Scatter-allgather");
    const char* const basis = answer("crossover")["oversubscribed"].toBool() ? "modelled" : "measured";
    const QJsonValue sweep = answer("crossover")["by_bytes"][basis], times = sweep["seconds"];
    const qsizetype last = sweep["at"].toArray().size() - 1;
    checkFigures("Evidence",
                 {sweep["at"][0], times["binomial"][0], sweep["at"][last], times["binomial"][last],
                  times["pipelined"][last], times["scatter-allgather"][last]});
    QVERIFY(said("Evidence").contains(basis));
    checkFigures("Moral", {});
    QCOMPARE(std::ssize(plot("Lesson plot 1").marks), sweep["crossovers"].toArray().size());
  }

  void doublingNeedsItsNetwork() {
    click(*page_, "Next lesson");
    checkFigures("Story", {65'536, 64});
    predictAndRun(9, "On both networks");
    QCOMPARE(said("Verdict"), "The run says: Only on the hypercube.");
    const auto seconds = [](Topology topology, Algorithm algorithm) {
      const Machine machine(topology, 64);
      Flow flow(machine, {});
      send_pattern(flow, CollectiveSpec{Collective::allgather, algorithm, 0, 65'536});
      return flow.totals().timing(Switching::cut_through).seconds();
    };
    checkFigures("Evidence", {seconds(Topology::hypercube, Algorithm::recursive_doubling),
                              seconds(Topology::hypercube, Algorithm::ring),
                              seconds(Topology::ring, Algorithm::recursive_doubling),
                              seconds(Topology::ring, Algorithm::ring)});
    checkFigures("Moral", {(1 + 2 + 4 + 8 + 16 + 32) / 6.0, 1});
  }

  void theSerialPartLimitsAFixedJob() {
    click(*page_, "Next lesson");
    predictAndRun(10, "Under 5 times");
    const QJsonValue job = answer("speedup");
    QCOMPARE(said("Verdict") == "As you predicted.", job["fixed"].toDouble() < 5);
    checkFigures("Evidence", {job["fixed"], 1 / (0.2 + 0.8 / 16), job["scaled"], 0.2 + 0.8 * 16});
    checkFigures("Moral", {20, 5});
    QCOMPARE(plot("Lesson plot 1").lines.back().points.size(), size_t{5});
  }

  void onlyLargeSendsDeadlock() {
    click(*page_, "Next lesson");
    checkFigures("Story", {16, 64, 1 << 20});
    predictAndRun(11, "Only with 1 MiB");
    QCOMPARE(said("Verdict"), "As you predicted.");
    const int limit = answer("send-first")["eager_limit_bytes"].toInt();
    QVERIFY(limit >= 64 && limit < 1 << 20);
    checkFigures("Evidence", {64, 16, 16, 1 << 20, 0, limit});
    checkFigures("Moral", {});
    QCOMPARE(rounds("Left rounds").arrows.back().size(), size_t{16});
    QCOMPARE(rounds("Right rounds").cycle.size(), size_t{16});
    QVERIFY(!page_->findChild<QWidget*>("Next lesson")->isVisible());
  }

  void aLecturersOwnLessonRuns() {
    const QTemporaryDir folder;
    QFile file(folder.filePath("mine.toml"));
    QVERIFY(file.open(QIODevice::WriteOnly));
    file.write(QByteArray(builtInLessonSources()[0].text)
                   .replace("broadcast algorithm=linear", "barrier algorithm=linear")
                   .replace("Telling", "<b>Telling"));
    file.close();
    CollectivesWorkspace::in(viewer_->window())
        .openLesson(1, view::parseOptions({"--lesson", file.fileName().toStdString()}).course);
    QCOMPARE(said("Lesson title"), "1. <b>Telling everybody");
    predictAndRun(1, "4 rounds");
    checkFigures("Evidence", {4, 15, 30, 30});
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
    for (const char* bad : {"0", "12", "1.5", "two", "--ranks=1", "--ranks=65", "--ranks", "--tour"})
      QVERIFY_THROWS_EXCEPTION(InputError, view::parseOptions({"--lesson", bad}));
    QVERIFY_THROWS_EXCEPTION(InputError, view::parseOptions({"--lesson", "1", "2"}));
    QVERIFY_THROWS_EXCEPTION(InputError, view::parseOptions({"folder", "--ranks=4"}));
  }

  void cleanupTestCase() { viewer_.reset(); }
};

QTEST_MAIN(LessonsTest)
#include "lessons_test.moc"
