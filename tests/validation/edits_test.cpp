// Networks that are changed while they run, against NEST and against a fresh run.
#include <QtTest/QTest>

#include "tests/support/model_run.h"

using namespace spikehelm::test;

class EditsTest : public QObject {
  Q_OBJECT

  QJsonObject nest_ =
      QJsonDocument::fromJson(contents(qt_path(source_path("tests/validation/nest_edits.json")))).object();

 private slots:
  void set_gives_the_spikes_of_nest_data() {
    QTest::addColumn<QJsonObject>("given");
    QCOMPARE(nest_["networks"].toArray().size(), 3);
    for (const QJsonValue each : nest_["networks"].toArray())
      QTest::newRow(qPrintable(each["neuron"].toString())) << each.toObject();
  }
  void set_gives_the_spikes_of_nest() {
    QFETCH(const QJsonObject, given);
    const QTemporaryDir files;
    QString toml;
    for (const char* name : {"a", "b"}) {
      const QJsonArray currents = given["I_e"][name].toArray();
      toml +=
          population(name, currents.size(), given["neuron"].toString(),
                     "[population.params]\nI_e = " + QJsonDocument(currents).toJson(QJsonDocument::Compact));
    }
    for (const QString& pair : given["synapses"].toObject().keys()) {
      QByteArray table = "source,target,weight,delay\n";
      for (const QJsonValue row : given["synapses"][pair].toArray())
        table += QJsonDocument(row.toArray()).toJson(QJsonDocument::Compact).mid(1).chopped(1) + '\n';
      toml += joined(pair[0], pair[1], "from_file",
                     "file = '" + save(files.filePath(pair + ".csv"), table) + "'");
    }
    const QString commands = given["commands"].toVariant().toStringList().join('\n');
    const QString script = QString("--duration %1 --commands %2 ")
                               .arg(nest_["duration_ms"].toInt())
                               .arg(save(files.filePath("commands.log"), commands.toUtf8()));
    std::vector<SeenSpike> expected;
    for (const QJsonValue spike : given["spikes"].toArray())
      expected.emplace_back(spike[0].toString(), spike[1].toInt(), spike[2].toInt());
    QVERIFY(expected.size() > 1000);

    for (const char* options : {"--ranks 1", "--ranks 3", "--backend cuda-emulated"}) {
      ModelRun run(toml, script + options);
      std::vector<SeenSpike> found = run.spikes(), differing;
      std::ranges::sort(found);
      std::ranges::set_symmetric_difference(found, expected, std::back_inserter(differing));
      std::ranges::sort(differing, {}, [](const SeenSpike& spike) { return std::get<2>(spike); });
      QVERIFY2(differing.empty(), qPrintable(QString("%1 differs from step %2")
                                                 .arg(options)
                                                 .arg(differing.empty() ? 0 : std::get<2>(differing[0]))));
    }
  }

  void brunel_taken_from_g_5_to_3_settles_at_the_rate_of_a_fresh_run() {
    const QTemporaryDir files;
    QString toml = spikehelm_program("model export brunel").out;
    const QRegularExpression inhibition("weight = -[0-9.]+");
    const double at_five = inhibition.match(toml).captured().section(' ', -1).toDouble();
    QVERIFY(at_five < -100);
    toml.replace(inhibition, "weight = " + QString::number(at_five * 3 / 5, 'g', 17));
    Run fresh(save(files.filePath("g3.toml"), toml.toUtf8()) + " --record none --warmup 100 --duration 200");
    const double expected = fresh.report()["rate_hz"].toDouble();
    Run live("brunel --record none --warmup 300 --duration 200 --at \"200:scale I all 0.6\"");
    const double found = live.report()["rate_hz"].toDouble();
    qInfo("%.2f spikes/s after the edit, and %.2f in a fresh run", found, expected);
    QVERIFY(expected > 100);
    QVERIFY(std::abs(found / expected - 1) < 0.03);
  }
};

QTEST_GUILESS_MAIN(EditsTest)
#include "edits_test.moc"
