// Recordings in the real window: playing, scrubbing, the command log, truncation and an hour's frames.
#include <QtTest/qtest.h>
#include <QDockWidget>
#include <QProcess>
#include <QRandomGenerator>
#include <QSlider>
#include <QTemporaryDir>
#include <QTreeWidget>

#include "app/view/local_engine.h"
#include "app/view/recording_source.h"
#include "app/view/viewer.h"
#include "engine/base/files.h"
#include "tests/ui/driving.h"
#include "ui/scene/cortex_view.h"
#include "ui/shell/replay/player.h"
#include "ui/widgets/plot_view.h"

using namespace spikehelm;
using namespace spikehelm::test;
using namespace spikehelm::ui;
namespace fs = std::filesystem;
using view::Viewer;

namespace {

constexpr uint64_t kHourFrames = 72'000, kFrameSteps = 105;  // so that frames cut bins
constexpr size_t kMiB = size_t{1} << 20;

// A recording in a session, with no window.
struct Opened {
  explicit Opened(const fs::path& path)
      : source(path, session, [this](const std::exception_ptr&) { ++failures; }) {
    settle();
  }

  void settle() {
    session.publish();
    while (source.isLoading()) QCoreApplication::processEvents();
  }

  const History& history() const { return *session.history(); }

  int failures = 0;
  Session session;
  view::RecordingSource source;
};

// Every bin, and every frame, can be told from its neighbours.
uint32_t spikesInStep(uint64_t step, size_t population) { return population == 0 ? step / 10 % 7 : 0; }

void writeMadeRecording(const fs::path& path, uint64_t frames) {
  const RunInfo run = madeRun(2, 2);
  std::ofstream out(path, std::ios::binary);
  out << kRecordingHeader << encode_message(run);
  for (uint64_t i = 0; i < frames; ++i) {
    const auto frame = madeFrame(run, i * kFrameSteps, (i + 1) * kFrameSteps, spikesInStep);
    frame->sequence = i;
    frame->wall_s = 0.05;
    for (uint32_t k = 0; k < 100; ++k) frame->raster.push_back({0, static_cast<uint32_t>(i % 80), k + 1});
    if (i % 1000 == 0) frame->outcomes.push_back({"steer-1", i, "pause", frame->end_ms, true});
    out << encode_message(*frame);
  }
}

double expectedRate(TimeRange whole_bins) {
  double spikes = 0;
  for (auto bin = static_cast<uint64_t>(whole_bins.from_ms); bin < whole_bins.to_ms; ++bin)
    spikes += 10 * spikesInStep(10 * bin, 0);
  return spikes / 100 / (whole_bins.length() / 1000);
}

const Plot& plotOf(QWidget& window, const char* name) {
  return dynamic_cast<PlotView&>(*window.findChild<QWidget*>(name)).plot();
}

void scrubTo(QWidget& window, double share) {
  auto* slider = window.findChild<QSlider*>("Time cursor");
  QTest::mouseClick(slider, Qt::LeftButton, {},
                    {qRound(share * (slider->width() - 1)), slider->height() / 2});
}

void showWithFocus(QWidget& window) {
  window.show();
  window.activateWindow();
  QVERIFY(QTest::qWaitForWindowActive(&window, kPatienceMs));
}

QTreeWidget& openLog(QWidget& window) {
  click(window, "Command log");
  QCoreApplication::processEvents();
  return *window.findChild<QTreeWidget*>("Commands");
}

}  // namespace

class ReplayTest : public QObject {
  Q_OBJECT

  QTemporaryDir folder_;
  fs::path file(const char* name) const { return folder_.filePath(name).toStdString(); }

 private slots:
  void initTestCase() {
    applyTheme();
    QStringList words = QString(
                            "run cortex --scale 0.25 --ranks 2 --threads 1 --placement area --backend cpu "
                            "--record none --duration 600")
                            .split(' ');
    words << "--at"
          << "0:speed 0.5"
          << "--at"
          << "200:stimulate V1 current=200 duration=100"
          << "--at"
          << "400:exchange allgather"
          << "--exchange"
          << "p2p"
          << "--out" << folder_.filePath("run");
    QProcess engine;
    engine.start(program("spikehelm").c_str(), words);
    QVERIFY(engine.waitForFinished(kPatienceMs));
    QVERIFY2(engine.exitCode() == 0, engine.readAllStandardError());
  }

  void aFinishedRunIsScrubbedAndPlayed() {
    Viewer viewer;
    viewer.open(file("run"));
    Session& session = viewer.session();
    MainWindow& window = viewer.window();
    showWithFocus(window);
    viewer.waitUntil([&] { return !viewer.isLoading(); });
    session.publish();
    QCOMPARE(line(window, "Cursor time"), "600.0 of 600.0 ms");
    QCOMPARE(chosen(window, "Exchange"), "allgather");
    const QString last_digest = line(window, "Spike digest");

    scrubTo(window, 0.25);
    session.publish();
    QVERIFY(std::abs(session.cursorMs() - 150) < 15);
    QCOMPARE(chosen(window, "Exchange"), "p2p");
    QVERIFY(line(window, "Spike digest") != last_digest);
    QVERIFY(plotOf(window, "Firing rates").cursor == session.cursorMs());

    const double scrubbed_ms = session.cursorMs();
    QTest::keyClick(&window, Qt::Key_L);
    QCOMPARE(session.cursorMs(), scrubbed_ms + 60);
    QTest::keyClick(&window, Qt::Key_Comma);
    QVERIFY(session.cursorMs() < scrubbed_ms + 60);
    QTest::keyClick(&window, Qt::Key_BracketRight);
    QCOMPARE(chosen(window, "Replay speed"), "2");
    QTest::keyClick(&window, Qt::Key_K);
    QTRY_COMPARE_WITH_TIMEOUT(line(window, "Spike digest"), last_digest, kPatienceMs);
    QTRY_COMPARE_WITH_TIMEOUT(session.cursorMs(), 600.0, kPatienceMs);
    QTest::keyClick(&window, Qt::Key_Home, Qt::ControlModifier);
    QCOMPARE(session.cursorMs(), session.history()->run().bin_ms);

    QVERIFY(!window.findChild<QDockWidget*>("Command log dock")->isVisible());
    QTreeWidget& log = openLog(window);
    const QList<QTreeWidgetItem*> found = log.findItems("stimulate V1", Qt::MatchStartsWith, 2);
    QCOMPARE(found.size(), 1);
    QCOMPARE(found[0]->text(3), "applied");
    log.scrollToItem(found[0]);
    QTest::mouseClick(log.viewport(), Qt::LeftButton, {}, log.visualItemRect(found[0]).center());
    QCOMPARE(session.cursorMs(), 200.0);
  }

  void playingFollowsThePaceOfTheRun() {
    writeMadeRecording(file("short.rec"), 100);  // 210 model ms in a second
    Opened opened(file("short.rec"));
    Session& session = opened.session;
    Player player(session);
    session.setFocus({.cursor_ms = 100, .zoom = TimeRange{90, 130}});
    player.play();
    player.advance(0.1);
    QVERIFY(std::abs(session.cursorMs() - 121) < 1e-6 && session.visible().from_ms == 90);
    player.setSpeed(4);
    player.advance(0.5);
    QVERIFY(std::abs(session.cursorMs() - 541) < 1e-6);
    QVERIFY(session.visible().from_ms < 541 && session.visible().to_ms > 541);
    QCOMPARE(session.visible().length(), 40.0);
    player.advance(10);
    QVERIFY(!player.isPlaying() && session.cursorMs() == session.latestMs());
    player.play();
    QVERIFY(player.isPlaying() && session.cursorMs() == 1);
  }

  void aTruncatedRecordingOpensUpToItsLastWholeFrame() {
    const std::string whole = read_file(file("run") / kRecordingFile, 64 * kMiB);
    RecordingReader reader(file("run") / kRecordingFile);
    std::map<uint64_t, uint64_t> sequence_by_end;
    for (uint64_t size = kRecordingHeader.size() + encode_message(reader.run()).size();
         const std::optional<Frame> frame = reader.next();) {
      sequence_by_end[size += encode_message(*frame).size()] = frame->sequence;
      QCOMPARE(reader.offset(), size);
    }
    QRandomGenerator random(8);
    const uint64_t first_end = sequence_by_end.begin()->first;
    std::vector<uint64_t> cuts{first_end, first_end + 1, first_end + 12, whole.size() - 1, whole.size()};
    while (cuts.size() < 40) cuts.push_back(random.bounded(quint64{first_end}, quint64{whole.size()}));
    for (const uint64_t cut : cuts) {
      write_file(file("cut.rec"), whole.substr(0, cut));
      const Opened opened(file("cut.rec"));
      QCOMPARE(opened.failures, 0);
      QCOMPARE(opened.session.latest()->sequence, std::prev(sequence_by_end.upper_bound(cut))->second);
      QCOMPARE(opened.session.notice().text.contains("cut short"), cut < whole.size());
    }
    write_file(file("cut.rec"), whole.substr(0, first_end - 1));
    QCOMPARE(Opened(file("cut.rec")).failures, 1);

    std::string unknown_kind = whole;
    unknown_kind[first_end + 4] ^= 8;  // which no checksum covers
    write_file(file("cut.rec"), unknown_kind);
    QVERIFY(Opened(file("cut.rec")).session.notice().text.contains("a frame is missing"));

    std::string damaged = whole;
    damaged[whole.size() - 20] ^= 1;
    write_file(file("cut.rec"), damaged);
    const Opened opened(file("cut.rec"));
    QCOMPARE(opened.failures, 1);
    QCOMPARE(opened.session.latest()->sequence + 1, sequence_by_end.rbegin()->second);
  }

  void theFirstFormatStillOpens() {
    for (const auto& [folder, ranks] : {std::pair("format-1", 1U), std::pair("released-0.1/run", 3U)}) {
      const Opened opened(source_path("tests/fixtures") / folder / kRecordingFile);
      QVERIFY(opened.failures == 0 && opened.session.latest()->finished);
      QCOMPARE(opened.session.latest()->ranks.size(), ranks);
      QVERIFY(!opened.history().rates(Grouping::populations, opened.session.visible()).empty());
    }
  }

  void anyMomentOfAnHourIsReachedInBoundedMemory() {
    writeMadeRecording(file("hour.rec"), kHourFrames);
    Opened opened(file("hour.rec"));
    Session& session = opened.session;
    const History& history = opened.history();
    QCOMPARE(session.visible().length(), 756'000.0);
    QCOMPARE(history.outcomes().size(), 72U);
    QVERIFY(opened.source.indexBytes() < 2 * kMiB);

    const double width_ms = history.series(firingRates(Grouping::areas), session.visible()).resolution_ms;
    QCOMPARE(width_ms, 100.0);
    for (const double from_ms : {0.0, 300'100.0, 755'900.0}) {
      const TimeRange column{from_ms, from_ms + width_ms};
      QCOMPARE(history.series(firingRates(Grouping::areas), column).over(column).at(0), expectedRate(column));
      QVERIFY(std::abs(history.series(kUsefulTime, column).total(column).values.at(1) - 2) < 1e-6);
    }

    QRandomGenerator random(3);
    for (int move = 0; move < 900; ++move) {
      // Jumps, then playing on for longer than a stretch holds, then small steps back.
      const double step_ms = move < 850 ? 40 : -30;
      session.seek(move == 0    ? 0
                   : move == 1  ? session.latestMs()
                   : move < 40  ? random.bounded(session.latestMs())
                   : move == 40 ? 1000
                                : session.cursorMs() + step_ms);
      opened.settle();
      const double cursor_ms = session.cursorMs();
      const Frame& frame = *session.frameAtCursor();
      QVERIFY(frame.begin_ms <= cursor_ms && cursor_ms <= frame.end_ms);
      QVERIFY(session.recent().length() >= std::min(cursor_ms, 190.0));

      const TimeRange shown = session.visible();
      QVERIFY(shown.from_ms <= cursor_ms && cursor_ms <= shown.to_ms);
      QCOMPARE(history.series(firingRates(Grouping::areas), shown).resolution_ms, 1.0);
      for (const double from_ms :
           {std::ceil(shown.from_ms), std::floor(cursor_ms) - 1, std::floor(shown.to_ms) - 1}) {
        const TimeRange bin{from_ms, from_ms + 1};
        QCOMPARE(history.rates(Grouping::areas, bin).at(0), expectedRate(bin));
      }
      const std::vector<TimedSpike> spikes = history.neurons().spikes(0, {frame.begin_ms, frame.end_ms});
      QVERIFY(spikes.size() == 100 && spikes[0].neuron == frame.sequence % 80);
      QVERIFY2(history.bytes() < 57 * kMiB, qPrintable(QString::number(history.bytes())));
    }

    // The cursor and the zoom may be far apart.
    session.setFocus({.cursor_ms = 700'000, .zoom = TimeRange{5000, 5100}});
    opened.settle();
    QCOMPARE(session.frameAtCursor()->sequence, 66'666U);
    QCOMPARE(history.rates(Grouping::areas, {5050, 5051}).at(0), expectedRate({5050, 5051}));
    QCOMPARE(opened.failures, 0);

    fs::resize_file(file("hour.rec"), 1000);
    for (const double time_ms : {300'000, 400'000}) {
      session.seek(time_ms);
      opened.settle();
    }
    QCOMPARE(opened.failures, 1);
  }

  void theSummaryKeepsEverySumAsItCoarsens() {
    const RunInfo run = madeRun(2, 3);
    for (uint32_t seed = 0; seed < 20; ++seed) {
      QRandomGenerator random(seed);
      const size_t limit = random.bounded(8000, 80'000);
      SeriesStore bins(run, Metric::Sampling::per_bin, 1000, limit),
          frames(run, Metric::Sampling::per_frame, 1000, limit);
      for (uint64_t now = 0; now < 30'000;) {
        const uint64_t begin = std::exchange(now, std::min<uint64_t>(now + random.bounded(1, 700), 30'000));
        for (SeriesStore* store : {&bins, &frames}) {
          store->add(run, *madeFrame(run, begin, now, spikesInStep));
          QVERIFY(store->bytes() <= 1000 + limit);
        }
      }
      const Series rates = bins.summary(run, firingRates(Grouping::areas)),
                   work = frames.summary(run, kUsefulTime);
      for (TimeRange range{0, rates.resolution_ms}; range.to_ms <= 3000;
           range = {range.to_ms, range.to_ms + range.length()})
        QVERIFY(std::abs(rates.over(range).at(0) / expectedRate(range) - 1) < 1e-9);
      for (TimeRange range{0, work.resolution_ms}; range.to_ms <= 3000;
           range = {range.to_ms, range.to_ms + range.length()})
        QVERIFY(std::abs(work.total(range).values.at(2) - 0.03 * range.length()) < 1e-9);
    }
  }

  void theLogShowsRefusalsAsPlainTextAndLeavesOutQueries() {
    MadeWindow made;
    const auto frame = madeFrame(made.run, 1000, 2000);
    frame->outcomes = {{"steer-2", 1, "stimulate <b>x</b>", 120, false, "no <i>such</i>\narea"},
                       {"steer-2", 2, "status", 130, true}};
    made.show(frame);
    const QTreeWidget& log = openLog(made.window);
    made.show(madeFrame(made.run, 2000, 2100));
    QCOMPARE(log.topLevelItemCount(), 1);
    QStringList cells;
    for (int column = 0; column < log.columnCount(); ++column) cells << log.topLevelItem(0)->text(column);
    QCOMPARE(cells,
             QStringList({"120.0 ms", "steer-2", "stimulate <b>x</b>", "refused", "no <i>such</i> area"}));
    QVERIFY(log.topLevelItem(0)->toolTip(2).contains("&lt;b&gt;"));
  }

  void anAreaShowsItsRanksAndARankItsAreasAsAtTheCursor() {
    RunInfo run = madeRun(3, 2);
    for (uint32_t population = 0; population < 6; ++population) run.tiles.push_back({population, 10});
    MadeWindow made(run);
    made.session.begin(run);
    for (const uint32_t owner : {0U, 1U}) {
      const auto frame = madeFrame(run, 1000 * owner, 1000 * (owner + 1));
      frame->tiles = {{0}, {owner}, {0}, {0}, {1}, {1}};
      made.show(frame);
    }
    made.window.grab();
    auto& cortex = dynamic_cast<CortexView&>(*made.window.findChild<QWidget*>("Cortex"));
    QTest::mouseClick(&cortex, Qt::LeftButton, {}, cortex.discs()[0].centre.toPoint());
    made.session.publish();
    QCOMPARE(line(made.window, "Selection"), "A0 is on ranks 0, 1");
    QVERIFY(plotOf(made.window, "Load").related_rows == std::vector<uint32_t>({0, 1}));

    made.session.setFocus({.cursor_ms = 50, .area = 0, .rank = 0});
    made.session.publish();
    QCOMPARE(line(made.window, "Selection"), "A0 is on rank 0 · Rank 0 holds A0, A1");
    QVERIFY(plotOf(made.window, "Firing rates").related_rows == std::vector<uint32_t>({0, 1}));
    click(made.window, "Clear the selection");
    QVERIFY(!made.session.focus().area && !made.session.focus().rank && made.session.focus().cursor_ms == 50);
  }

  void aLateViewerLooksBackToBeforeItCameAndReturnsToNow() {
    view::LocalEngine engine(engineCommand("2"));
    QTRY_VERIFY_WITH_TIMEOUT(engine.isListening(), kPatienceMs);
    for (const char* command : {"speed 0.5", "step 300", "resume"})
      QCOMPARE(
          QProcess::execute(program("spikehelm").c_str(), {"steer", engine.runFolder().c_str(), command}), 0);

    Viewer viewer;
    viewer.open(engine.runFolder());
    Session& session = viewer.session();
    viewer.window().show();
    viewer.waitUntil(
        [&] { return session.latest() != nullptr && session.history()->outcomes().size() >= 3; });
    session.publish();
    QVERIFY(openLog(viewer.window()).topLevelItem(0)->text(1).startsWith("steer"));
    click(viewer.window(), "Go to the start");
    QCOMPARE(session.cursorMs(), session.history()->run().bin_ms);
    QCOMPARE(session.history()->frameAt(0)->begin_ms, 0.0);
    QVERIFY(!session.history()->rates(Grouping::areas, {0, 10}).empty());

    const double left_ms = session.latestMs(), held_ms = session.cursorMs();
    viewer.waitUntil([&] { return session.latestMs() > left_ms + 50; });
    QCOMPARE(session.cursorMs(), held_ms);
    choose(viewer.window(), "Replay speed", "60");
    click(viewer.window(), "Play or hold the picture");
    viewer.waitUntil([&] { return !session.focus().cursor_ms; });
    click(viewer.window(), "Play or hold the picture");
    QVERIFY(session.focus().cursor_ms && !session.latest()->paused);
    click(viewer.window(), "Go to now, or to the end");
    QVERIFY(!session.focus().cursor_ms);
  }
};

QTEST_MAIN(ReplayTest)
#include "replay_test.moc"
