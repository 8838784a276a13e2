// spikehelm-view as a process: with no display, with bad input, and when it is killed.
#include <QtTest/qtest.h>
#include <QDir>
#include <QImage>
#include <QProcess>
#include <QRegularExpression>
#include <QTemporaryDir>

#include <csignal>

#include "engine/base/files.h"
#include "engine/protocol/recording.h"
#include "tests/support/paths.h"
#include "tests/ui/made_run.h"

using namespace spikehelm;

namespace {

constexpr int kPatienceMs = 240'000;

// The program, with no display, in a folder of its own that is also its TMPDIR.
class Program {
 public:
  Program() {
    for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}) environment.remove(name);
    environment.insert("TMPDIR", folder.path());
  }

  void start(const QStringList& arguments, const char* name = "spikehelm-view") {
    process.setProcessEnvironment(environment);
    process.setWorkingDirectory(folder.path());
    process.start(test::program(name).c_str(), arguments);
  }

  int run(const QStringList& arguments, const char* name = "spikehelm-view") {
    start(arguments, name);
    const bool exited = process.waitForFinished(kPatienceMs) && process.exitStatus() == QProcess::NormalExit;
    errors = process.readAllStandardError();
    return exited ? process.exitCode() : -1;
  }

  void writeRecording(const QByteArray& tail = {}) const {
    const RunInfo made = test::madeRun(3, 1);
    const std::string bytes = std::string(kRecordingHeader) + encode_message(made) +
                              encode_message(*test::madeFrame(made, 0, 500)) + tail.toStdString();
    write_file(folder.filePath("telemetry.rec").toStdString(), bytes);
  }

  QStringList engineFolders() const { return QDir(folder.path()).entryList({"spikehelm-*"}, QDir::Dirs); }

  bool engineListens() const {
    const QStringList folders = engineFolders();
    return std::any_of(folders.begin(), folders.end(), [&](const QString& name) {
      return QFile::exists(folder.filePath(name + "/run/connection.json"));
    });
  }

  // Whatever it started has inherited its working folder.
  bool leftSomethingBehind() const {
    const QStringList ids = QDir("/proc").entryList({"[0-9]*"}, QDir::Dirs);
    const QString here = QDir(folder.path()).canonicalPath();
    return !engineFolders().isEmpty() || std::any_of(ids.begin(), ids.end(), [&](const QString& id) {
      return QFile::symLinkTarget("/proc/" + id + "/cwd") == here;
    });
  }

  QTemporaryDir folder;
  QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
  QProcess process;
  QString errors;
};

double numberAfter(const QString& output, const QString& pattern) {
  return QRegularExpression(pattern + " +([0-9.]+)").match(output).captured(1).toDouble();
}

}  // namespace

class ViewProgramTest : public QObject {
  Q_OBJECT

 private slots:
  void withNoDisplayItRunsTheTour() {
    Program program;
    QVERIFY2(program.run({}, "spikehelm") == 0, qPrintable(program.errors));
    const QString output = program.process.readAllStandardOutput();
    const double resting = numberAfter(output, "  V1");
    QVERIFY2(resting > 0 && numberAfter(output, "  V1 +[0-9.]+") > 2 * resting, qPrintable(output));
    for (const char* when : {"before the stimulus", "before the rebalance", "after the rebalance"}) {
      QVERIFY2(numberAfter(output, when) >= 0.25 && numberAfter(output, when) <= 1, qPrintable(output));
    }
    QVERIFY(output.contains("spikehelm-tour.png"));
    QCOMPARE(QImage(program.folder.filePath("spikehelm-tour.png")).size(), QSize(1600, 900));
    QTRY_VERIFY_WITH_TIMEOUT(!program.leftSomethingBehind(), 30'000);
  }

  void aSignalEndsTheEngineToo_data() {
    QTest::addColumn<int>("number");
    QTest::newRow("SIGINT") << SIGINT;
    QTest::newRow("SIGKILL") << SIGKILL;
  }

  void aSignalEndsTheEngineToo() {
    QFETCH(int, number);
    Program program;
    program.start({});
    QTRY_VERIFY_WITH_TIMEOUT(program.engineListens(), kPatienceMs);
    QVERIFY(program.leftSomethingBehind());
    kill(static_cast<pid_t>(program.process.processId()), number);
    QVERIFY(program.process.waitForFinished(kPatienceMs));
    QTRY_VERIFY_WITH_TIMEOUT(!program.leftSomethingBehind(), 60'000);
  }

  void withoutXvfbACutRecordingStillGivesAPicture() {
    Program program;
    program.environment.insert("PATH", program.folder.path());
    program.writeRecording("cut");
    QVERIFY2(program.run({".", "--screenshot", "a.png", "--size=1280x720"}) == 0, qPrintable(program.errors));
    QVERIFY(program.errors.contains("flat map"));
    QCOMPARE(QImage(program.folder.filePath("a.png")).size(), QSize(1280, 720));
  }

  void figuresNeedNoDisplayAndLeaveThePreferencesAlone() {
    Program program;
    program.environment.insert("XDG_CONFIG_HOME", program.folder.path());
    QDir(program.folder.path()).mkdir("spikehelm");
    const std::string preferences = program.folder.filePath("spikehelm/window.ini").toStdString();
    const std::string light = "[format-1]\ntheme=light\n";
    write_file(preferences, light);
    program.writeRecording();
    QCOMPARE(program.run({"view", "--list-figures"}, "spikehelm"), 0);
    QVERIFY(program.process.readAllStandardOutput().contains("\noverview/cortex\n"));
    const auto save = [&](const QString& arguments) {
      return program.run((". --figure " + arguments).split(' ')) == 0;
    };
    const auto contents = [&](const char* name) {
      return read_file(program.folder.filePath(name).toStdString(), 1 << 20);
    };
    const auto lightness = [&](const char* name) {
      return QImage(program.folder.filePath(name)).pixelColor(4, 40).lightness();
    };

    // The last area fires 4 + 5 times in every step of 0.1 ms, and has 100 neurons.
    QVERIFY2(save("overview/cortex --out a.csv --time 20"), qPrintable(program.errors));
    QVERIFY2(contents("a.csv").ends_with("A2\",900\n"), contents("a.csv").c_str());
    QVERIFY2(save("machines/comparison --out b.csv"), qPrintable(program.errors));
    QCOMPARE(std::ranges::count(contents("b.csv"), '\n'), 8);
    QVERIFY(save("memory/ranks --out dark.png") && save("memory/ranks --out light.png --theme light"));
    QVERIFY(lightness("dark.png") < 60 && lightness("light.png") > 200);
    QCOMPARE(contents("spikehelm/window.ini"), light);

    QVERIFY(!save("overview/cortex --out a.pdf") && program.errors.contains("3D view"));
    QVERIFY(!save("overview/cortx --out a.png") && program.errors.contains("did you mean 'overview/cortex'"));
    QVERIFY(!save("overview/cortex --out a.png --time 51") && program.errors.contains("at most 50 ms"));
  }

  void badInputGetsOneMessage_data() {
    QTest::addColumn<QString>("arguments");
    QTest::addColumn<QString>("message");
    QTest::newRow("format") << ". --figure memory/ranks --out a.gif"
                            << "must end in .png";
    QTest::newRow("no file") << ". --figure memory/ranks"
                             << "go together";
    QTest::newRow("theme") << ". --theme blue"
                           << "dark or light";
    QTest::newRow("option") << "--screenshoot a.png"
                            << "did you mean '--screenshot'";
    QTest::newRow("value") << ". --screenshot"
                           << "needs a value";
    QTest::newRow("workspace") << ". --workspace overveiw"
                               << "did you mean 'overview'";
    QTest::newRow("size") << ". --size 12"
                          << "WIDTHxHEIGHT";
    QTest::newRow("two runs") << ". ."
                              << "one run";
    QTest::newRow("tour of a run") << ". --tour"
                                   << "no run folder";
    QTest::newRow("no display") << "."
                                << "no display";
    QTest::newRow("missing") << "nowhere"
                             << "nowhere: no such file";
    QTest::newRow("not a run") << "empty --screenshot a.png"
                               << "not a run folder";
    QTest::newRow("unwritable") << ". --screenshot nowhere/a.png"
                                << "cannot be written";
    QTest::newRow("damaged") << ". --screenshot a.png"
                             << "telemetry.rec";
  }

  void badInputGetsOneMessage() {
    QFETCH(QString, arguments);
    QFETCH(QString, message);
    Program program;
    program.writeRecording(QByteArray(64, '\xff'));
    QDir(program.folder.path()).mkdir("empty");
    QCOMPARE(program.run(arguments.split(' ')), 2);
    QVERIFY2(program.errors.contains(message) && program.errors.count("spikehelm: ") == 1,
             qPrintable(program.errors));
    QVERIFY(!program.leftSomethingBehind());
  }
};

QTEST_GUILESS_MAIN(ViewProgramTest)
#include "view_program_test.moc"
