#include <QDir>
#include <QDirIterator>
#include <QTcpServer>
#include <QTcpSocket>

#include "tests/model/refusal.h"
#include "tests/support/program.h"

using namespace spikehelm::test;

namespace {

QString quoted_path(const QString& path) { return '"' + path + '"'; }
QString upstream_copy() { return qt_path(data_path("multi-area-model")); }

QByteArray reply(const QByteArray& body, qsizetype stated_length) {
  return "HTTP/1.1 200 OK\r\nContent-Length: " + QByteArray::number(stated_length) + "\r\n\r\n" + body;
}

QStringList files_under(const QString& folder) {
  QStringList files;
  for (QDirIterator entry(folder, QDir::Files | QDir::Hidden, QDirIterator::Subdirectories); entry.hasNext();)
    files << entry.next();
  return files;
}

struct Fetched : Finished {
  int requests = 0;
};

// Runs `model fetch` against a server on this machine, which gives `answer(path)` to each request.
Fetched fetch(const QString& out, const QStringList& options,
              const std::function<QByteArray(QString)>& answer) {
  QTcpServer server;
  if (!server.listen(QHostAddress::LocalHost)) throw std::runtime_error("cannot listen");
  qputenv("no_proxy", "127.0.0.1");
  QProcess process;
  process.start(qt_path(program("spikehelm")),
                QStringList{"model", "fetch", "multi-area", "--out", out, "--from",
                            QString("http://127.0.0.1:%1/").arg(server.serverPort())} +
                    options);
  int requests = 0;
  while (process.state() != QProcess::NotRunning && !process.waitForFinished(5)) {
    if (!server.waitForNewConnection(5)) continue;
    QTcpSocket* socket = server.nextPendingConnection();
    QByteArray request;
    while (!request.contains("\r\n\r\n") && socket->waitForReadyRead()) request += socket->readAll();
    socket->write(answer(request.split(' ').value(1)));
    socket->disconnectFromHost();
    if (socket->state() != QAbstractSocket::UnconnectedState) socket->waitForDisconnected();
    ++requests;
  }
  return {wait_for(process), requests};
}

}  // namespace

class ModelCommandTest : public QObject {
  Q_OBJECT

  // Returns the exported text in `toml`.
  static void check_round_trip(const QString& model, QByteArray& toml) {
    const QTemporaryDir folder;
    const QString file = folder.filePath("a, b.toml");
    const Finished exported = spikehelm_program("model export " + model + " --out " + quoted_path(file));
    QVERIFY2(exported.status == 0, qPrintable(exported.err));
    const QString options = " --duration 100 --threads 1 --record none";
    const QJsonObject original = Run(model + options).report();
    QVERIFY2(original["spikes"].toInteger() > 0, qPrintable(model));
    QCOMPARE(Run(quoted_path(file) + options).digest(), original["spike_digest"].toString());
    toml = contents(file);
  }

 private slots:
  void exported_builtins_give_the_same_spikes() {
    for (const char* model :
         {"cortex --scale 0.05 --indegree-scale 0.3", "microcircuit --scale 0.02 --indegree-scale 0.05",
          "balanced --scale 0.05 --indegree-scale 0.05", "brunel --scale 0.05 --indegree-scale 0.1"}) {
      QByteArray toml;
      check_round_trip(model, toml);
      QVERIFY(!toml.contains("CC BY"));
    }
  }

  void exported_multi_area_keeps_its_credit() {
    if (!QDir(upstream_copy()).exists()) QSKIP("the multi-area data are absent");
    QByteArray toml;
    check_round_trip("multi-area --scale 0.003 --indegree-scale 0.003 --data " + quoted_path(upstream_copy()),
                     toml);
    QVERIFY(toml.contains("# Their licence is CC BY-NC-SA 4.0"));
  }

  void examples_run_and_export() {
    const QFileInfoList examples = QDir(qt_path(source_path("examples"))).entryInfoList({"*.toml"});
    QVERIFY(examples.size() >= 3);
    for (const QFileInfo& example : examples) {
      QByteArray toml;
      check_round_trip(quoted_path(example.filePath()), toml);
    }
  }

  void a_pynn_list_drives_its_cell_in_nanoamps() {
    const QTemporaryDir folder;
    save(folder.filePath("list.txt"), "# columns = ['i', 'j', 'weight', 'delay']\n0 0 5.0 1.0\n");
    const QString file = save(folder.filePath("m.toml"), R"(
        population = [{ name = "in", size = 1, neuron = "spike_source", spikes = [[0, 1.0]] },
                      { name = "cell", size = 1 }]
        projection = [{ source = "in", target = "cell", rule = "from_file", file = "list.txt" }])");
    QByteArray toml;
    check_round_trip(quoted_path(file), toml);
  }

  void a_lognormal_weight_can_be_inhibitory() {
    const QTemporaryDir folder;
    const QString file = save(folder.filePath("m.toml"), R"(
        [[population]]
        name = "in"
        size = 1
        neuron = "spike_source"
        spikes = [[0, 0.1]]
        [[population]]
        name = "cells"
        size = 10000
        neuron = "iaf_psc_delta"
        [[projection]]
        source = "in"
        target = "cells"
        delay = 0.1
        weight = { lognormal = { mean = 3.0, std = 0.5 } }
        weight_scale = -1)");
    const QString copy = folder.filePath("copy.toml");
    QCOMPARE(spikehelm_program("model export " + quoted_path(file) + " --out " + quoted_path(copy)).status,
             0);
    for (const QString& model : {file, copy}) {
      Run run(quoted_path(model) + " --duration 0.2 --threads 1 --record-voltage cells:0-9999");
      run.report();
      const QStringList jumps =
          spikehelm_program("export " + quoted_path(run.folder()) + " --format voltages")
              .out.split('\n')
              .filter(",0.2,");
      QCOMPARE(jumps.size(), 10'000);
      double sum = 0;
      for (const QString& row : jumps) sum += row.section(',', 3).toDouble() + 70;
      // The mean is exp(3 + 0.5^2 / 2), and its standard error 0.12.
      QVERIFY2(std::abs(sum / 10'000 + 22.76) < 0.5, qPrintable(QString::number(sum / 10'000)));
    }
  }

  void export_spares_a_runs_files() {
    const QTemporaryDir folder;
    const QString checkpoint = save(folder.filePath("step.ckpt"), "state"), link = folder.filePath("m.toml");
    QVERIFY(QFile::link(checkpoint, link));
    const Finished finished = spikehelm_program("model export brunel --force --out " + quoted_path(link));
    QCOMPARE(finished.status, 2);
    VERIFY_CONTAINS(finished.err, "one of the run's own files");
  }

  void export_overwrites_only_when_forced() {
    const QTemporaryDir folder;
    const QString file = save(folder.filePath("m.toml"), "mine"),
                  words = "model export brunel --out " + quoted_path(file);
    QCOMPARE(spikehelm_program(words).status, 2);
    QCOMPARE(contents(file), "mine");
    QCOMPARE(spikehelm_program(words + " --force").status, 0);
    QCOMPARE(contents(file), spikehelm_program("model export brunel").out.toUtf8());
  }

  void fetch_needs_consent() {
    const QTemporaryDir folder;
    const Fetched fetched = fetch(folder.path(), {}, [](const QString&) { return QByteArray(); });
    QCOMPARE(fetched.status, 2);
    QCOMPARE(fetched.requests, 0);
    VERIFY_CONTAINS(fetched.err, "CC BY-NC-SA 4.0");
    VERIFY_CONTAINS(fetched.err, "--accept-licence");
  }

  void fetch_keeps_nothing_from_a_bad_server() {
    const QTemporaryDir folder;
    for (const auto& [answer, message] : std::initializer_list<std::pair<QByteArray, const char*>>{
             {reply(QByteArray(16'147, 'x'), 16'147), "checksum"},
             {reply("cut", 16'147), "LICENSE.md: transfer closed"},
             {reply(QByteArray(100'000, 'x'), 100'000), "more than the expected"},
             {"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n", "404"}}) {
      const Fetched fetched =
          fetch(folder.path(), {"--accept-licence"}, [bytes = answer](const QString&) { return bytes; });
      QCOMPARE(fetched.status, 1);
      VERIFY_CONTAINS(fetched.err, message);
      QCOMPARE(files_under(folder.path()), QStringList());
    }
  }

  void fetch_gets_only_what_is_missing() {
    if (!QDir(upstream_copy()).exists()) QSKIP("the multi-area data are absent");
    const QTemporaryDir folder;
    const auto serve = [](const QString& path) {
      const QByteArray body = contents(upstream_copy() + path);
      return reply(body, body.size());
    };
    const Fetched first = fetch(folder.path(), {"--accept-licence"}, serve);
    QVERIFY2(first.status == 0 && first.requests == 5, qPrintable(first.err));
    VERIFY_CONTAINS(first.out, "--data");
    QCOMPARE(spikehelm_program("model export multi-area --data " + quoted_path(folder.path()))
                 .out.count("[[projection]]"),
             8344);

    const QString licence = save(folder.filePath("LICENSE.md"), "mine");
    QCOMPARE(fetch(folder.path(), {"--accept-licence"}, serve).status, 2);
    QCOMPARE(contents(licence), "mine");
    QCOMPARE(fetch(folder.path(), {"--accept-licence", "--force"}, serve).requests, 1);
    const Fetched last = fetch(folder.path(), {}, serve);
    QVERIFY(last.status == 0 && last.requests == 0);
  }
};

QTEST_GUILESS_MAIN(ModelCommandTest)
#include "model_command_test.moc"
