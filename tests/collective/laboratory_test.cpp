// Collectives between real ranks, beside the MPI library's own.
#include <QThread>
#include <QtTest/QTest>

#include "engine/protocol/collective/schedule.h"
#include "engine/protocol/command.h"
#include "tests/collective/closed_forms.h"
#include "tests/support/program.h"

using namespace spikehelm;
using namespace spikehelm::test;

namespace {

// The messages as "round:sender>receiver:bytes".
QStringList planned(const Schedule& schedule) {
  QStringList list;
  for (uint32_t index = 0; index < schedule.rounds(); ++index) {
    for (const Transfer& each : schedule.round(index))
      list << QString("%1:%2>%3:%4")
                  .arg(index + 1)
                  .arg(each.sender)
                  .arg(each.receiver)
                  .arg(schedule.bytes(each));
  }
  list.sort();
  return list;
}

QStringList recorded(const QJsonValue& outcome) {
  QStringList list;
  for (const QJsonValue each : outcome["message_list"].toArray()) {
    list << QString("%1:%2>%3:%4")
                .arg(each["round"].toInt())
                .arg(each["sender"].toInt())
                .arg(each["receiver"].toInt())
                .arg(each["bytes"].toInt());
  }
  list.sort();
  return list;
}

}  // namespace

class LaboratoryTest : public QObject {
  Q_OBJECT

 private slots:
  void every_algorithm_equals_mpi_and_its_closed_forms_on_1_to_17_ranks_of_a_running_engine() {
    const QString model = "cortex --scale 0.05 --backend cpu --duration 2 --threads 1 --record none";
    const QString digest = Run(model).digest();
    for (uint32_t ranks = 1; ranks <= 17; ++ranks) {
      std::vector<CollectiveSpec> specs;
      QString script;
      for (const char* name : Names<Collective>::all) {
        for (const Algorithm algorithm : algorithms_for(parse_name<Collective>(name))) {
          const auto turn = static_cast<uint32_t>(specs.size()) + ranks;
          CollectiveSpec spec{parse_name<Collective>(name),
                              algorithm,
                              turn % ranks,
                              std::array<uint64_t, 4>{1, 13, 1024, 7001}.at(turn % 4),
                              turn % 3 == 0 ? Operator::max : Operator::sum,
                              1 + turn % 5};
          specs.push_back(spec);
          if (!depends_on_root(spec)) continue;
          spec.root = 0;
          spec.bytes *= ranks;
          specs.push_back(spec);
        }
      }
      for (const CollectiveSpec& spec : specs)
        script += QString(R"( --at "1:%1")").arg(to_text(spec).c_str());
      const QJsonObject report = Run(model + " --ranks " + QString::number(ranks) + script).report();
      QCOMPARE(report["spike_digest"].toString(), digest);
      for (size_t i = 0; i < specs.size(); ++i) {
        const QJsonValue outcome = report["commands"][qsizetype(i)];
        QVERIFY2(outcome["matches_mpi"].toBool(), qPrintable(outcome["command"].toString()));
        QCOMPARE(recorded(outcome), planned({specs[i], ranks}));
        const Effort expected = closed_form(specs[i], ranks);
        QCOMPARE(outcome["rounds"].toInteger(), expected.rounds);
        QCOMPARE(outcome["messages"].toInteger(), expected.messages);
        if (!depends_on_root(specs[i]) || (specs[i].root == 0 && specs[i].bytes % ranks == 0))
          QCOMPARE(outcome["total_bytes"].toInteger(), expected.bytes);
      }
    }
  }

  void it_runs_by_itself() {
    const QJsonObject ring =
        spikehelm_program("collective allgather --algorithm ring --ranks 8 --json").json();
    QCOMPARE(ring["rounds"].toInt(), 7);
    QCOMPARE(ring["messages"].toInt(), 56);
    QVERIFY(ring["matches_mpi"].toBool() && ring["measured_s"].toDouble() > 0 &&
            ring["predicted_s"].toDouble() > 0);
    QCOMPARE(ring["oversubscribed"].toBool(), QThread::idealThreadCount() < 8);
    const QString table = spikehelm_program("collective alltoall --ranks 3").out;
    QVERIFY2(table.contains("pairwise") && table.count("yes") == 4, qPrintable(table));
    QVERIFY(spikehelm_program("collective gather --algorithm ring --ranks 3").out.contains("1>0 (2048 B)"));
  }

  void a_pipeline_takes_its_segments() {
    const QJsonObject run =
        spikehelm_program("collective broadcast --algorithm pipelined --segments 5 --ranks 3 --json").json();
    QCOMPARE(run["rounds"].toInt(), 3 + 5 - 2);
    QCOMPARE(run["segments"].toInt(), 5);
  }

  void a_crossover_has_all_algorithms_measured_and_modelled() {
    const QJsonValue json = spikehelm_program("crossover allreduce --ranks 4 --json").json();
    QCOMPARE(json["by_ranks"]["measured"]["at"].toArray(), QJsonArray({2, 4}));
    for (const char* varied : {"by_bytes", "by_ranks"}) {
      const QJsonValue measured = json[varied]["measured"];
      QCOMPARE(measured["seconds"].toObject().size(), 5 + 1);
      QCOMPARE(json[varied]["modelled"]["seconds"].toObject().size(), 5);
      for (const QJsonValue times : measured["seconds"].toObject()) {
        QCOMPARE(times.toArray().size(), measured["at"].toArray().size());
        QVERIFY(times[0].toDouble() > 0);
      }
    }
    // On 4 ranks, doubling takes 2 (a + n b), and Rabenseifner's algorithm 4 a + 1.5 n b.
    const QJsonValue first = json["by_bytes"]["modelled"]["crossovers"][0];
    QCOMPARE(first["from"].toString() + ' ' + first["to"].toString(), "recursive-doubling rabenseifner");
    QVERIFY(std::abs(first["at"].toDouble() - 4 * json["crossover_bytes"].toDouble()) < 20);
    const QString words = spikehelm_program("crossover barrier --ranks 3").out;
    QCOMPARE(words.indexOf("modelled, in") < words.indexOf("measured, in"), QThread::idealThreadCount() < 3);
  }

  void subtraction_depends_on_the_algorithm() {
    const QJsonValue runs =
        spikehelm_program("collective reduce --operator subtract --ranks 4 --json").json()["algorithms"];
    QCOMPARE(runs[0]["first_element"]["schedule"].toInt(), -8);
    QCOMPARE(runs[1]["first_element"]["schedule"].toInt(-1), 0);
    QCOMPARE(runs[2]["first_element"]["schedule"].toInt(), -2);
    QVERIFY(!runs[0]["matches_mpi"].toBool() || !runs[1]["matches_mpi"].toBool());
  }

  void a_ping_pong_is_fitted() {
    const QJsonObject json = spikehelm_program("ping-pong --json").json();
    QCOMPARE(json["samples"].toArray().size(), 12);
    QVERIFY(json["latency_s"].toDouble() > 0 && json["samples"][11]["one_way_s"].toDouble() > 0);
    QVERIFY(spikehelm_program("ping-pong").out.contains("4,194,304"));
  }

  void bad_requests_are_refused_with_their_cause() {
    const QList<std::pair<QString, QString>> cases = {
        {"collective gather --algorithm bruck", "linear, binomial"},
        {"collective scatter --root 4", "no rank 4"},
        {"collective allgathr", "did you mean 'allgather'"},
        {"collective alltoall --bytes 16000000", "limit"},
        {"collective reduce --bytes 0", "--bytes"},
        {"collective broadcast --segments 0", "--segments"},
        {"collective barrier --algorithm ring", "dissemination"},
        {"crossover scan --ranks 1", "two ranks"},
        {"ping-pong --ranks 1", "two ranks"}};
    for (const auto& [words, cause] : cases) {
      const Finished finished = spikehelm_program(words);
      QCOMPARE(finished.status, 2);
      QVERIFY2(finished.err.contains(cause), qPrintable(finished.err));
    }
  }
};

QTEST_GUILESS_MAIN(LaboratoryTest)
#include "laboratory_test.moc"
