// The six exchanges of spikes, on real ranks.
#include <QtTest/QTest>
#include <map>

#include "engine/protocol/recording.h"
#include "tests/support/model_run.h"

using namespace spikehelm;
using namespace spikehelm::test;

namespace {

const QStringList kExchanges = {"p2p", "allgather", "alltoall", "ring", "recursive-doubling", "bruck"};
const QString kModel = "cortex --scale 0.1 --backend cpu --record none --threads 1 ";

using Matrix = std::map<std::pair<uint32_t, uint32_t>, Traffic>;

Matrix recorded_traffic(Run& run) {
  run.report();
  Matrix matrix;
  RecordingReader recording(run.file("telemetry.rec").toStdString());
  while (const std::optional<Frame> frame = recording.next()) {
    for (const Traffic& part : frame->traffic) {
      Traffic& sum = matrix[{part.sender, part.receiver}];
      for (const auto member :
           {&Traffic::messages, &Traffic::bytes, &Traffic::spikes, &Traffic::needed_spikes})
        sum.*member += part.*member;
    }
  }
  return matrix;
}

QString every_exchange_in_turn() {
  QString script;
  for (int i = 0; i < 12; ++i)
    script += QString(" --at \"%1:exchange %2\"").arg(5.1 * i).arg(kExchanges[i * 5 % 6]);
  return script;
}

}  // namespace

class ExchangeTest : public QObject {
  Q_OBJECT

 private slots:
  void switching_changes_no_spike_on_any_rank_count() {
    const QString model = kModel + R"(--duration 65 --at "0:stimulate V1 current=900 duration=40" )";
    const QString expected = Run(model).digest();
    for (const int ranks : {1, 2, 3, 5, 6, 8}) {
      QCOMPARE(Run(model +
                   QString("--ranks %1 --placement area --executor %2 --at \"17:rebalance force\"")
                       .arg(ranks)
                       .arg(ranks % 3 == 0 ? "in-order" : "out-of-order") +
                   every_exchange_in_turn())
                   .digest(),
               expected);
    }
  }

  void the_matrix_equals_a_pmpi_count_and_every_exchange_brings_the_same_needed_spikes() {
    const QTemporaryDir folder;
    std::map<uint32_t, uint64_t> needed_by_p2p;
    for (const QString& exchange : kExchanges) {
      qputenv("SPIKEHELM_SENDS", folder.filePath(exchange).toUtf8());
      qputenv("LD_PRELOAD", COUNT_SENDS);
      Run run(kModel + "--duration 40 --ranks 6 --placement area --exchange " + exchange);
      qunsetenv("LD_PRELOAD");
      QString ours, wrapper;
      std::map<uint32_t, uint64_t> needed;
      uint64_t unneeded = 0;
      for (const auto& [pair, sum] : recorded_traffic(run)) {
        ours += QString("%1>%2 %3 %4\n").arg(pair.first).arg(pair.second).arg(sum.messages).arg(sum.bytes);
        QVERIFY(sum.needed_spikes <= sum.spikes && sum.spikes * Traffic::kSpikeBytes <= sum.bytes);
        needed[pair.second] += sum.needed_spikes;
        unneeded += sum.spikes - sum.needed_spikes;
      }
      for (int rank = 0; rank < 6; ++rank)
        wrapper += contents(folder.filePath(exchange) + QString::number(rank));
      QCOMPARE(wrapper, exchange.startsWith("all") ? "" : ours);
      if (exchange == "p2p") needed_by_p2p = needed;
      QVERIFY(needed == needed_by_p2p && needed[0] > 0);
      QCOMPARE(unneeded == 0, exchange == "p2p" || exchange == "alltoall");
    }
  }

  // Ranks 0 and 2 need each other, and 1 feeds 3. Rank 4 is alone.
  void ranks_that_do_not_need_each_other_form_groups() {
    QString toml;
    for (const QString area : {"A", "B", "C", "D", "E"})
      toml += population(area, 64, "iaf_psc_exp",
                         "poisson = [{ rate_hz = 20000.0, weight = 20.0, delay = 1.0 }]");
    for (const QString pair : {"AC", "CA", "BD"})
      toml += joined(pair[0], pair[1], "all_to_all", "weight = 5.0\ndelay = 0.5");
    const QString options = "--backend cpu --duration 65 --threads 1 ";
    ModelRun grouped(toml, options + "--ranks 5 --placement area" + every_exchange_in_turn());
    const Matrix matrix = recorded_traffic(grouped.run());
    QCOMPARE(matrix.size(), size_t{4});
    QVERIFY(matrix.contains({0, 2}) && matrix.contains({2, 0}) && matrix.contains({1, 3}));
    QCOMPARE(matrix.at({3, 1}).needed_spikes, uint64_t{0});
    QCOMPARE(grouped.run().digest(), ModelRun(toml, options).run().digest());
  }
};

QTEST_GUILESS_MAIN(ExchangeTest)
#include "exchange_test.moc"
