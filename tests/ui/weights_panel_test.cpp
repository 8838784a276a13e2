// The Weights workspace and its history: first on made frames, then on a network that learns.
#include <QTabBar>
#include <QTreeView>
#include <random>

#include "tests/ui/desktop_driving.h"
#include "ui/widgets/figure.h"
#include "ui/widgets/plot_view.h"
#include "ui/widgets/workspace.h"
#include "ui/workspaces/weights/figures.h"

using namespace spikehelm;
using namespace spikehelm::test;
using namespace spikehelm::ui;

namespace {

// Each area has four projections: static with one weight, static with a distribution, short-term, and
// learning.
RunInfo plasticRun(uint32_t areas) {
  RunInfo run = madeRun(areas, 1);
  for (PopulationInfo& population : run.populations) population.weight_unit = "nS";
  for (uint32_t e = 0; e < 2 * areas; e += 2) {
    run.projections.push_back({e + 1, e + 1, 400, -5});
    run.weights.push_back({static_cast<uint32_t>(run.projections.size()), 0, -4, 1, -6, -2});
    run.weight_counts.insert(run.weight_counts.end(), kWeightBins, 10);
    run.projections.push_back({e + 1, e, 1600, -4});
    run.projections.push_back({e, e + 1, 1600, 3, "tsodyks2_synapse"});
    run.projections.push_back({e, e, 6400, 1, "stdp_synapse", true});
  }
  return run;
}

// The mean is the time in seconds times `gain`, and all weights lie in the bin of the time in tenths of a
// second.
std::shared_ptr<Frame> learningFrame(const RunInfo& run, uint64_t begin, uint64_t end, double gain = 1) {
  const auto frame = madeFrame(run, begin, end);
  for (uint32_t index = 3; index < run.projections.size(); index += 4) {
    frame->weights.push_back({index, 1000, gain * frame->end_ms / 1000, 0.25, 0, 32});
    for (uint32_t bin = 0; bin < kWeightBins; ++bin)
      frame->weight_counts.push_back(bin == end / 1000 % kWeightBins ? 1000 : 0);
  }
  return frame;
}

const Plot& plotOf(QWidget& window, const char* name) { return part<PlotView>(window, name).plot(); }

// The title and the explanation of the panel that holds a view.
QString captionOf(QWidget& window, const char* name) {
  QStringList lines;
  for (const QWidget* each :
       dynamic_cast<Panel&>(*part(window, name).parentWidget()).header()->findChildren<QWidget*>()) {
    if (const auto* caption = dynamic_cast<const TextLine*>(each)) lines << caption->text();
  }
  return lines.join('|');
}

struct WeightsWindow : MadeWindow {
  explicit WeightsWindow(uint32_t areas) : MadeWindow(plasticRun(areas)) {
    window.resize(MainWindow::kLeastSize);
    window.selectWorkspace("weights");
    for (uint64_t end = 2000; end <= 10'000; end += 1000) show(learningFrame(run, end - 1000, end));
  }

  void pressDown() {
    QTest::keyClick(&part(window, "Projections"), Qt::Key_Down);
    session.publish();
  }
};

}  // namespace

class WeightsPanelTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() { applyTheme(); }

  void otherBinsKeepEverySynapseAndItsPlace() {
    std::mt19937 random(5);
    std::uniform_real_distribution<double> any(0, 1);
    for (int trial = 0; trial < 500; ++trial) {
      const double low = 100 * any(random) - 50, high = trial % 10 == 0 ? low : low + 20 * any(random);
      std::vector<uint32_t> counts(kWeightBins);
      for (uint32_t& count : counts) count = random() % 100 + 1;
      const Weights made =
          weightsOf(std::array{WeightSummary{0, 1, low, high - low, low, high}}, counts).at(0);
      const weights::Bins bins{low - 5 * any(random), high + 5 * any(random), random() % 64 + 1};
      const std::vector<double> percentages = weights::percentagesIn(bins, made);
      double sum = 0, mean = 0, true_mean = 0;
      for (size_t bin = 0; bin < bins.count; ++bin) {
        sum += percentages[bin];
        mean += percentages[bin] / 100 * (bins.low + (bin + 0.5) * bins.width());
      }
      for (size_t bin = 0; bin < kWeightBins; ++bin)
        true_mean += made.shares[bin] * (low + (bin + 0.5) * (high - low) / kWeightBins);
      QVERIFY(std::abs(sum - 100) < 1e-3 && std::abs(mean - true_mean) <= bins.width() / 2 + 1e-4);
    }
    QVERIFY(weightsOf(std::array{WeightSummary{.mean = NAN}}, std::vector<uint32_t>(kWeightBins, 1)).empty());
  }

  void aLongRunIsKeptWholeWithinTheBudget() {
    constexpr size_t kBudget = 40'000;
    const RunInfo run = plasticRun(3);
    WeightHistory history(run.dt_ms, kBudget, kBudget);
    for (uint64_t end = 10; end <= 50'000; end += 10) {
      history.add(*learningFrame(run, end - 10, end));
      QVERIFY(history.bytes() <= 2 * kBudget);
    }
    QCOMPARE(history.first()->time_ms, 1.0);
    QVERIFY(history.at(0.5) == nullptr);
    QCOMPARE(history.at(4990.5)->time_ms, 4990.0);
    for (int time_ms = 1; time_ms <= 5000; time_ms += 37) {
      const double age_ms = time_ms - history.at(time_ms)->time_ms;
      QVERIFY(age_ms > -1e-6 && age_ms < 250);
    }
    history.cutAt(2000);
    QVERIFY(history.at(5000)->time_ms <= 2000);
    history.add(*learningFrame(run, 20'000, 20'010, 2));
    QCOMPARE(findWeights(history.at(5000)->projections, 7)->summary.mean, 4.002);
  }

  void theFiguresFollowTheCursorAndARewind() {
    WeightsWindow made(1);
    const Plot& distribution = plotOf(made.window, "Distribution");
    QCOMPARE(captionOf(made.window, "Distribution"),
             "Weights of A0/E → A0/E at 1,000.0 ms|A sample of 1,000 of 6,400 synapses.");
    QCOMPARE(distribution.x.quantity.title(), "Weight (nS)");
    QCOMPARE(distribution.bars.at(10).top, 100.0);
    made.session.seek(450);
    made.session.publish();
    QCOMPARE(distribution.bars.at(4).top, 100.0);

    const Plot& mean = plotOf(made.window, "Mean over time");
    QCOMPARE(mean.lines.at(0).points.back(), QPointF(1000, 1.25));
    QCOMPARE(mean.lines.at(1).points.front(), QPointF(200, 0.2));
    const QByteArray csv = toCsv(tableOf(plotOf(made.window, "Distribution over time")));
    QVERIFY(csv.startsWith(R"csv("Weight from (nS)","Weight to (nS)","Model time from (ms)")csv"));
    QVERIFY(csv.contains("\n4,5,450,460,100\n") && csv.contains("\n5,6,450,460,0\n"));

    const auto again = learningFrame(made.run, 5000, 6000, 3);
    again->branches = {{500, 1000, 500}};
    again->edits = {{"scale", "", "A0/E", "all", 0.5}};
    made.session.backToNow();
    made.show(again);
    QCOMPARE(mean.lines.at(1).points.size(), 5U);
    QCOMPARE(mean.lines.at(1).points.back(), QPointF(600, 1.8));
    QVERIFY(captionOf(made.window, "Distribution").endsWith("Spikes deliver 0.5× these."));
  }

  void fixedWeightsSayWhatTheyAre() {
    WeightsWindow made(1);
    made.pressDown();
    QCOMPARE(captionOf(made.window, "Distribution"),
             "Weights of A0/I → A0/E|The model’s distribution for 1,600 synapses.");
    QCOMPARE(plotOf(made.window, "Distribution").bars.at(0).top, 100.0 / kWeightBins);
    made.pressDown();
    QVERIFY(plotOf(made.window, "Distribution").note.startsWith("The mean weight is -5 nS."));
    QCOMPARE(plotOf(made.window, "Mean over time").lines.at(0).points.back(), QPointF(1000, -5));
    QVERIFY(captionOf(made.window, "Distribution over time").contains("static synapses never change"));
    made.pressDown();
    QVERIFY(captionOf(made.window, "Distribution over time").contains("each spike delivers"));
    QVERIFY(captionOf(made.window, "Mean over time").contains("tsodyks2_synapse"));
  }

  void hundredsOfProjectionsCanBeNarrowedDown() {
    WeightsWindow made(100);
    QCOMPARE(made.window.size(), MainWindow::kLeastSize);
    const auto listed = [&] {
      made.session.publish();
      return tableOf(*part(made.window, "Projections").parentWidget()).rows;
    };
    QCOMPARE(listed().size(), 400U);
    type(made.window, "Filter projections", "E>A42/E");
    QCOMPARE(listed().at(0),
             (QVariantList{"A42/E → A42/E", "stdp_synapse", 6400, 1000, 1.0, 0.25, 0.8, "nS"}));
    QVERIFY(captionOf(made.window, "Distribution").startsWith("Weights of A42/E → A42/E"));
    made.session.toggleArea(7);
    QVERIFY(listed().empty() && !plotOf(made.window, "Distribution").note.isEmpty());
    type(made.window, "Filter projections", "");
    QCOMPARE(listed().size(), 4U);
    QVERIFY(captionOf(made.window, "Distribution").startsWith("Weights of A7/E → A7/E"));
  }

  void aNewPlasticRunShowsItsLearning() {
    OwnDesktop own;
    pickFromFileMenu(own.window(), {"New run"});
    QWidget& dialog = part(own.window(), "New run");
    QVERIFY(dialog.findChild<QWidget*>("Plastic")->isHidden());
    choose(dialog, "Model", "balanced");
    part<QAbstractButton>(dialog, "Plastic").click();
    type(dialog, "Scale", "0.05");
    type(dialog, "In-degree scale", "0.02");
    type(dialog, "Ranks", "1");
    type(dialog, "Run folder", "");
    choose(dialog, "Back end", "cpu");
    press(dialog, "Start");
    own.awaitFrames();
    QCOMPARE(std::ranges::count(own.session().history()->run().arguments, "--plastic"), 1);
    own.session().request("stimulate all current=1000 duration=10000");  // so small a network is silent
    own.window().selectWorkspace("weights");
    const Plot& mean = plotOf(own.window(), "Mean over time");
    await("the weights move apart", [&] {
      return mean.lines.size() == 3 && mean.lines[1].points.back().y() != mean.lines[1].points.front().y();
    });
    QVERIFY(captionOf(own.window(), "Mean over time").contains("stdp_pl_synapse_hom"));
    QCOMPARE(mean.y.quantity.unit, "pA");
  }
};

QTEST_MAIN(WeightsPanelTest)
#include "weights_panel_test.moc"
