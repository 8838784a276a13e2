// File > Attach, the registry behind it, and links that break and come back.
#include <sys/stat.h>

#include <QJsonDocument>
#include <QTabBar>
#include <QTreeWidget>
#include <csignal>
#include <list>

#include "app/view/local_engine.h"
#include "app/view/reconnecting_link.h"
#include "catalyst/wire/channel.h"
#include "catalyst/wire/registry.h"
#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/base/socket.h"
#include "tests/ui/desktop_driving.h"
#include "ui/shell/start/recent_items.h"

using namespace spikehelm;
using namespace spikehelm::test;
using namespace spikehelm::ui;
using namespace std::chrono_literals;
namespace fs = std::filesystem;

namespace {

// Forwards a port of its own to an engine's, as SSH would, until it is cut.
class Tunnel {
 public:
  explicit Tunnel(Connection far_end) : far_end_(std::move(far_end)) {
    QObject::connect(&pump_, &QTimer::timeout, [this] { pump(); });
    pump_.start(2);
  }

  Connection nearEnd() const { return {"127.0.0.1", port_of(listener_), far_end_.token}; }
  int turnedAway() const { return turned_away_; }
  void restore() { cut_ = false; }
  void cut() {
    cut_ = true;
    pairs_.clear();
  }

 private:
  static bool pass(Channel& from, Channel& to) {
    std::optional<std::string> bytes = from.read();
    for (; bytes && !bytes->empty(); bytes = from.read()) to.queue(*bytes);
    to.flush();
    return bytes || to.unsent() > 0;
  }

  void pump() {
    if (Descriptor caller = accept_from(listener_); caller && cut_) {
      ++turned_away_;
    } else if (caller) {
      pairs_.emplace_back(Channel(std::move(caller)), Channel(connect_to(far_end_.host, far_end_.port, 8s)));
    }
    pairs_.remove_if(
        [](auto& pair) { return !pass(pair.first, pair.second) || !pass(pair.second, pair.first); });
  }

  Connection far_end_;
  Descriptor listener_ = listen_on("127.0.0.1");
  std::list<std::pair<Channel, Channel>> pairs_;
  QTimer pump_;
  bool cut_ = false;
  int turned_away_ = 0;
};

struct ListeningEngine : view::LocalEngine {
  explicit ListeningEngine(const QString& folder) : LocalEngine(engineCommand("1"), folder.toStdString()) {
    await("the engine listens", [&] { return isListening(); });
  }
};

QWidget& openAttach(const OwnDesktop& own, int way) {
  pickFromFileMenu(own.window(), {"Attach"});
  QWidget& dialog = part(own.window(), "Attach to an engine");
  auto* tabs = dialog.findChild<QTabBar*>();
  QTest::mouseClick(tabs, Qt::LeftButton, {}, tabs->tabRect(way).center());
  return dialog;
}

void attachByAddress(const OwnDesktop& own, const Connection& address) {
  QWidget& dialog = openAttach(own, 2);
  type(dialog, "Port", QString::number(address.port));
  type(dialog, "Token", address.token.c_str());
  press(dialog, "Attach");
}

}  // namespace

class AttachTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() { applyTheme(); }

  void anEngineIsReachedByListFileAndAddress() {
    OwnDesktop own;
    QWidget& listing = openAttach(own, 0);
    QVERIFY(!part(listing, "Attach").isEnabled());
    ListeningEngine engine(own.path("live"));
    const auto& list = part<QTreeWidget>(listing, "Running engines");
    QTRY_COMPARE_WITH_TIMEOUT(list.topLevelItemCount(), 1, kPatienceMs);
    QCOMPARE(list.topLevelItem(0)->text(0), "cortex");
    press(listing, "Attach");
    own.awaitFrames();

    QFile::copy(own.path("live/connection.json"), own.path("copy.json"));
    QWidget& by_file = openAttach(own, 1);
    type(by_file, "File", own.path("copy.json"));
    press(by_file, "Attach");
    own.awaitFrames();

    const Connection address = read_connection(engine.runFolder());
    attachByAddress(own, {address.host, address.port, "mistyped"});
    QTRY_VERIFY_WITH_TIMEOUT(words(own.window(), "Progress").contains("the token is wrong"), kPatienceMs);
    attachByAddress(own, address);
    own.awaitFrames();
    QTRY_COMPARE(own.desktop.viewers().size(), 3);
    for (const auto& viewer : own.desktop.viewers()) QVERIFY(viewer->session().canSteer());
    QCOMPARE(recentItems(), QStringList({own.path("copy.json"), own.path("live")}));

    own.desktop.closeAll();
    QTRY_VERIFY_WITH_TIMEOUT(own.desktop.viewers().empty(), kPatienceMs);
    QCOMPARE(list_engines().size(), 1);
    engine.finish(false);
    QVERIFY(engine.process().wait_for(60s));
    QVERIFY(QDir(own.path("engines")).isEmpty());
  }

  void theRegistryIsPrivateAndDropsWhatIsStale() {
    const OwnDesktop own;
    const fs::path file = own.path("odd\nname.json").toStdString();
    write_file(file, "{}");
    const Registration living({"my\nmodel", 7, 2, 100, file});
    const fs::path entry = *fs::directory_iterator(registry_folder());
    // As a relay that was killed leaves it: whole, but with no lock.
    const fs::path stale = registry_folder() / "1-dead.engine";
    fs::copy_file(entry, stale);
    const std::vector<ListedEngine> found = list_engines();
    QVERIFY(found.size() == 1 && found[0].connection_file == file && found[0].model == "my\nmodel");
    QVERIFY(found[0].neurons == 7 && found[0].ranks == 2 && found[0].started == 100);
    QVERIFY(exists(entry) && !exists(stale));
    QVERIFY(fs::status(registry_folder()).permissions() == fs::perms::owner_all);

    chmod(registry_folder().c_str(), 0755);
    QVERIFY_THROWS_EXCEPTION(std::runtime_error, Registration({"other", 1, 1, 1, file}));
    QVERIFY(words(openAttach(own, 0), "Engines found").contains("0700"));
  }

  void aCutLinkSaysWhyKeepsItsDataAndComesBack() {
    OwnDesktop own;
    ListeningEngine engine(own.path("live"));
    Tunnel tunnel(read_connection(engine.runFolder()));
    attachByAddress(own, tunnel.nearEnd());
    own.awaitFrames();

    // A second link through the same tunnel shows exactly which frames a window is given.
    std::vector<uint64_t> sequences;
    int runs = 0, returns = 0;
    view::ReconnectingLink witness(
        "tunnel", [&] { return tunnel.nearEnd(); },
        {.on_up = [&](bool again) { returns += again ? 1 : 0; },
         .on_run = [&](const RunInfo&) { ++runs; },
         .on_frame = [&](const auto& frame) { sequences.push_back(frame->sequence); },
         .on_outcome = [](const Outcome&) {},
         .on_finish = [] {},
         .on_down = [](const std::exception_ptr&, bool) {}});
    witness.startConnecting();
    const Session& session = own.session();
    click(own.window(), "Stimulate");
    QTRY_VERIFY_WITH_TIMEOUT(!session.history()->outcomes().empty() && !sequences.empty(), kPatienceMs);

    for (int round = 1; round <= 2; ++round) {
      const int tries = tunnel.turnedAway();
      tunnel.cut();
      QTRY_VERIFY_WITH_TIMEOUT(line(own.window(), "Notice").endsWith("Reconnecting…"), kPatienceMs);
      QVERIFY(line(own.window(), "Notice").contains("closed") && !session.canSteer());
      const double lost_ms = session.latestMs();
      QTRY_VERIFY_WITH_TIMEOUT(tunnel.turnedAway() >= tries + 3, kPatienceMs);
      QVERIFY(lost_ms > 0 && session.latestMs() == lost_ms && session.history()->kept().from_ms == 0);
      const size_t heard = sequences.size();
      tunnel.restore();
      QTRY_VERIFY_WITH_TIMEOUT(session.latestMs() > lost_ms && sequences.size() > heard, kPatienceMs);
      QVERIFY(session.canSteer() && !own.viewer().failure());
      QCOMPARE(returns, round);
    }
    QCOMPARE(session.history()->outcomes().size(), 1);
    own.session().publish();
    click(own.window(), "Stop");
    QTRY_VERIFY_WITH_TIMEOUT(session.latest()->finished, kPatienceMs);
    QTRY_COMPARE_WITH_TIMEOUT(sequences.back(), session.latest()->sequence, kPatienceMs);
    for (size_t i = 0; i < sequences.size(); ++i) QCOMPARE(sequences[i], i);
    QCOMPARE(runs, 1);
  }

  void aWindowDoesNotFollowItsFileToAnotherRun() {
    OwnDesktop own;
    ListeningEngine engine(own.path("live"));
    Tunnel first(read_connection(engine.runFolder())), second(read_connection(engine.runFolder()));
    const fs::path copy = own.path("tunnel.json").toStdString();
    write_connection_file(copy, first.nearEnd());
    own.viewer().open(copy, view::Viewer::Connecting::in_background);
    own.awaitFrames();

    write_connection_file(copy, second.nearEnd());
    first.cut();
    QTRY_VERIFY_WITH_TIMEOUT(line(own.window(), "Notice").contains("is back"), kPatienceMs);
    write_connection_file(copy, {"127.0.0.1", second.nearEnd().port, "another"});
    second.cut();
    QTRY_VERIFY_WITH_TIMEOUT(line(own.window(), "Notice").contains("belongs to another run"), kPatienceMs);
    QCOMPARE(second.turnedAway(), 0);
  }

  void aWindowWaitsForItsRouteAndSaysWhyThereIsNone() {
    OwnDesktop own;
    ListeningEngine engine(own.path("live"));
    Tunnel first(read_connection(engine.runFolder())), second(read_connection(engine.runFolder()));
    view::Route route = [&] { return first.nearEnd(); };
    own.viewer().attach("cluster:live", [&] { return route(); });
    own.awaitFrames();

    int times_asked = 0;
    route = [&] { return ++times_asked < 2 ? std::nullopt : std::optional(second.nearEnd()); };
    first.cut();
    QTRY_VERIFY_WITH_TIMEOUT(line(own.window(), "Notice").contains("is back"), kPatienceMs);
    QCOMPARE(first.turnedAway(), 0);

    route = []() -> Connection { fail("the login was refused"); };
    second.cut();
    QTRY_VERIFY_WITH_TIMEOUT(
        line(own.window(), "Notice").endsWith("cannot be restored: the login was refused"), kPatienceMs);
  }

  void aWatcherSeesWhatAnotherSteersAndBothOutliveTheRelay() {
    OwnDesktop own;
    ListeningEngine engine(own.path("live"));
    own.viewer().open(engine.runFolder(), view::Viewer::Connecting::in_background);
    own.awaitFrames();
    view::Viewer& lecturer = own.viewer();
    QVERIFY(!lecturer.window().findChild<QWidget*>("Watching only")->isVisible());

    QDir().mkdir(own.path("class"));
    QVERIFY(QFile::copy(own.path("live/watch.json"), own.path("class/watch.json")));
    own.desktop.addViewer()->open(own.path("class").toStdString(), view::Viewer::Connecting::in_background);
    own.window().show();
    own.awaitFrames();
    const Session& student = own.session();
    QVERIFY(student.isLive() && !student.canSteer());
    QVERIFY(own.window().windowTitle().contains("watching only"));
    QVERIFY(!part(own.window(), "Watching only").toolTip().isEmpty());
    QVERIFY(!part(own.window(), "Pause").isEnabled());
    QVERIFY(!own.window().findChild<QAction*>("Save a checkpoint")->isEnabled());

    const std::string file = read_file(engine.runFolder() / kConnectionFile, 4096);
    const int relay = QJsonDocument::fromJson(file.c_str())["pid"].toInt();
    QVERIFY(relay > 0 && kill(relay, SIGKILL) == 0);
    QTRY_VERIFY_WITH_TIMEOUT(lecturer.session().notice().text.contains("is back"), kPatienceMs);
    lecturer.session().publish();
    lecturer.window().findChild<QAction*>("Save a checkpoint")->trigger();
    QTRY_VERIFY_WITH_TIMEOUT(!student.history()->outcomes().empty(), kPatienceMs);
    const Outcome& outcome = student.history()->outcomes().back();
    QVERIFY2(outcome.command == "checkpoint" && outcome.applied, outcome.reason.c_str());
    QVERIFY(student.isLive() && !student.canSteer());
  }

  void anEngineThatDiesIsNotWaitedFor() {
    OwnDesktop own;
    ListeningEngine engine(own.path("live"));
    own.viewer().open(engine.runFolder(), view::Viewer::Connecting::in_background);
    own.awaitFrames();
    kill(engine.process().id(), SIGKILL);
    QTRY_VERIFY_WITH_TIMEOUT(line(own.window(), "Notice").contains("cannot be restored"), kPatienceMs);
    QVERIFY(line(own.window(), "Notice").contains("the engine died") && own.session().latestMs() > 0);
    QVERIFY(list_engines().empty());

    // Had the relay died too, its file would still name a port at which no engine answers.
    Tunnel dead_end{Connection()};
    dead_end.cut();
    write_connection_file(engine.runFolder() / kConnectionFile,
                          {"127.0.0.1", dead_end.nearEnd().port, "old"});
    own.desktop.addViewer()->open(engine.runFolder(), view::Viewer::Connecting::in_background);
    own.awaitFrames();
    QVERIFY(own.session().link() == LinkState::recording && dead_end.turnedAway() == 1);
  }
};

QTEST_MAIN(AttachTest)
#include "attach_test.moc"
