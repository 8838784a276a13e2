// The history store, and the pure functions that make figures from it.
#include <QtTest/qtest.h>
#include <QRandomGenerator>

#include <cmath>

#include "engine/base/hash.h"
#include "tests/ui/made_run.h"
#include "ui/plot/table.h"
#include "ui/scene/layout.h"
#include "ui/store/wording.h"
#include "ui/workspaces/overview/plots.h"

using namespace spikehelm;
using namespace spikehelm::ui;
using test::madeFrame;
using test::madeRun;

namespace {

using enum Metric::Statistic;

const Metric kPeakWaiting("Waiting", "s/s", peak_rate, &RankSample::wait_s);
const Metric kResident("Resident", "B", mean, &RankSample::rss_bytes);

double balanceOf(const History& history, TimeRange range) {
  return efficiencyOver(history, range).value_or(Efficiency{}).balance;
}

bool anyOverlap(const std::vector<QRectF>& boxes) {
  for (size_t i = 0; i < boxes.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      if (boxes[i].intersects(boxes[j])) return true;
    }
  }
  return false;
}

}  // namespace

class FiguresTest : public QObject {
  Q_OBJECT

 private slots:
  void ratesDoNotDependOnHowFramesAreCut() {
    const RunInfo run = madeRun(3, 2);
    for (uint32_t seed = 0; seed < 30; ++seed) {
      QRandomGenerator random(seed);
      const auto spikes = [&](uint64_t step, size_t p) { return hash_words(seed, step, p) % 4; };
      History history(run);
      uint64_t now = 0;
      while (now < 500) {
        const uint64_t length = random.bounded(4) == 0 ? 0 : random.bounded(35);
        history.add(madeFrame(run, now, now + length, spikes));
        now += length;
      }
      for (uint64_t bin = 0; bin < now / 10; ++bin) {
        double count = 0;
        for (uint64_t step = 10 * bin; step < 10 * bin + 10; ++step)
          count += spikes(step, 2) + spikes(step, 3);
        QCOMPARE(history.rates(Grouping::areas, {1.0 * bin, bin + 1.0}).at(1) + 1, count / 100 / 0.001 + 1);
      }
      const double open_bin = std::floor(now / 10.0);
      QVERIFY(history.rates(Grouping::areas, {open_bin, open_bin + 1}).empty());
      QCOMPARE(history.work({3.33, 20}).model_ms, 20 - 3.33);
      QCOMPARE(history.work({10, 20}).useful_s.at(1), 0.2);
      QCOMPARE(balanceOf(history, {0, 50}), 0.75);
    }
  }

  void binsCutByAGapAreLeftOut() {
    const RunInfo run = madeRun(1, 1);
    History history(run);
    history.add(madeFrame(run, 15, 45));
    history.add(madeFrame(run, 1'000'000'005, 1'000'000'020));
    history.add(madeFrame(run, 45, 60));  // back in time
    for (const double cut : {0.0, 1.0, 4.0, 5.0, 1e8})
      QVERIFY(history.rates(Grouping::areas, {cut, cut + 1}).empty());
    QCOMPARE(history.rates(Grouping::populations, {0, 2e8}).at(1), 10 / 20.0 / 0.001);
    QCOMPARE(history.work({0, 10}).model_ms, 3.0);
  }

  void memoryIsBounded() {
    const RunInfo run = madeRun(4, 4);
    History history(run, {.series_bytes = 15'000,
                          .frame_bytes = 30'000,
                          .neuron_bytes = 10'000,
                          .summary_bytes = 0,
                          .outcomes = 5});
    for (uint64_t i = 0; i < 2000; ++i) {
      const auto frame = madeFrame(run, 25 * i, 25 * i + 25);
      frame->outcomes.push_back({.ticket = i});
      history.add(frame);
      QVERIFY(history.bytes() <= 72'000);
    }
    QCOMPARE(history.outcomes().size(), 5U);
    QCOMPARE(history.outcomes().back().ticket, 1999U);
    QCOMPARE(history.work({0, 4000}).model_ms, 0.0);
    QVERIFY(history.rates(Grouping::areas, {0, 100}).empty());
    QCOMPARE(history.rates(Grouping::areas, {4990, 5000}).at(0), 100.0);
  }

  void mergingOldFramesKeepsTheirPeaksAndSums() {
    const RunInfo run = madeRun(1, 3);
    for (uint32_t seed = 0; seed < 20; ++seed) {
      QRandomGenerator random(seed);
      const size_t limit = random.bounded(10'000, 90'000);
      SeriesStore store(run, Metric::Sampling::per_frame, 1000, limit);
      History merged(run, {.series_bytes = 1000, .summary_bytes = limit}), whole(run);
      const auto peaks = [](const History& history, TimeRange range) {
        return history.series(kPeakWaiting, range).over(range);
      };
      std::vector<std::shared_ptr<Frame>> frames;
      uint64_t now = 0;
      while (now < 20'000) {
        const uint64_t begin = std::exchange(now, now + random.bounded(1, 60));
        const auto& frame = frames.emplace_back(madeFrame(run, begin, now));
        frame->wall_s *= 5;
        for (RankSample& rank : frame->ranks) rank.wait_s = std::pow(random.bounded(1.0), 20);
        store.add(run, *frame);
        merged.add(frame);
        whole.add(frame);
        QVERIFY(store.bytes() <= 1000 + limit);
      }
      const TimeRange all{0, now * run.dt_ms};
      QVERIFY(merged.series(kPeakWaiting, all).resolution_ms > run.bin_ms);
      QCOMPARE(peaks(merged, all), peaks(whole, all));
      QVERIFY(std::abs(efficiencyOver(merged, all)->parallel() - 2.0 / 5) < 1e-4);
      for (const auto& frame : frames) {
        const TimeRange range{frame->begin_ms, frame->end_ms};
        const double own = frame->ranks[1].wait_s * (1000 / range.length());
        QCOMPARE(peaks(whole, range).at(1), own);
        QVERIFY(peaks(merged, range).at(1) >= own);
      }
    }
  }

  void aNewMetricIsKeptPlottedAndExported() {
    const RunInfo run = madeRun(1, 2);
    History forgetful(run, HistoryLimits::each(1)), whole(run);
    for (uint64_t tenth = 0; tenth < 10; ++tenth) {
      // A short frame at 1,000 bytes, then one three times as long at 2,000.
      for (const auto& [begin, end, bytes] : {std::tuple(0, 250, 1000), {250, 1000, 2000}}) {
        const auto frame = madeFrame(run, 1000 * tenth + begin, 1000 * tenth + end);
        frame->ranks[1].rss_bytes = bytes;
        for (History* each : {&forgetful, &whole}) each->add(frame);
      }
    }
    for (const History* history : {&forgetful, &whole}) {
      const QByteArrayList rows = toCsv(tableOf(metricPlot(*history, kResident, {0, 1000}, 10))).split('\n');
      QCOMPARE(rows[0], R"csv("Rank","Model time from (ms)","Model time to (ms)","Resident (B)")csv");
      QCOMPARE(rows[1], R"("0",0,100,0)");
      QCOMPARE(rows[11], R"("1",0,100,1750)");
    }
  }

  void absurdTimesTakeNeitherLongNorMuchMemory() {
    RunInfo run = madeRun(1, 2);
    run.dt_ms = run.bin_ms = 1e-9;
    History history(run);
    for (const double end_ms : {1.0, 1e14, 1e14 + 1}) {
      const auto frame = madeFrame(run, 0, 10);
      frame->begin_ms = history.kept().to_ms;
      frame->end_ms = end_ms;
      history.add(frame);
    }
    QVERIFY(history.bytes() < 32 << 20);
    QVERIFY(std::abs(history.pace() * 0.03 / 1e14 - 1) < 1e-6);
  }

  void aMovingHotSpotIsNoBalance() {
    const RunInfo run = madeRun(1, 2);
    History history(run, {.series_bytes = 1, .frame_bytes = 1}), whole(run);
    for (uint64_t step = 0; step < 4000; step += 1000) {
      const auto frame = madeFrame(run, step, step + 1000);
      if (step % 2000 == 0) std::swap(frame->ranks[0], frame->ranks[1]);
      for (History* each : {&history, &whole}) each->add(frame);
    }
    QCOMPARE(balanceOf(whole, {0, 400}), 0.75);
    QCOMPARE(balanceOf(history, {0, 400}), 0.75);
  }

  void communicationEfficiencyIsPerThread() {
    RunInfo run = madeRun(1, 4);
    run.threads = 8;
    History history(run);
    history.add(madeFrame(run, 0, 1000));
    const Efficiency efficiency = efficiencyOver(history, {0, 100}).value_or(Efficiency{});
    QCOMPARE(efficiency.balance, 2.5 / 4);
    QCOMPARE(efficiency.communication, 4.0 / 8);
    QVERIFY(!efficiencyOver(history, {100, 200}));

    const auto limited = madeFrame(run, 1000, 2000);
    limited->speed_limit = 0.1;
    limited->ranks[0].exchange_s = 0.5;
    limited->ranks[3].exchange_s = 9;  // while rank 0 sleeps for the limit
    history.add(limited);
    QCOMPARE(efficiencyOver(history, {100, 200}).value_or(Efficiency{}).communication, 0.5 / 0.625);
  }

  void tracesAreCheckedSplitAndBounded() {
    const RunInfo run = madeRun(1, 2);
    History history(run, {.trace_bytes = 5000});
    for (uint64_t step = 0; step < 1000; step += 10) {
      const auto frame = madeFrame(run, step, step + 10);
      frame->instructions = {{.rank = 2, .step = step, .kind = "update"},
                             {.rank = 0, .step = step, .kind = "send"},
                             {.rank = 0, .step = step, .kind = "build", .changes_plan = true},
                             {.rank = 1, .step = step, .kind = "receive"},
                             {.rank = 1, .step = step, .kind = "deliver", .end_s = NAN}};
      frame->dependencies = {{0, 1}, {1, 3}, {2, 3}, {3, 4}, {3, 99}};
      history.add(frame);
      QVERIFY(history.traces().bytes() <= 5000);
    }
    const auto trace = history.traces().nearest(98.2, false);
    QCOMPARE(trace->time_ms, 98.0);
    QCOMPARE(trace->instructions.size(), 2U);
    QCOMPARE(trace->dependencies.size(), 1U);
    QCOMPARE(trace->instructions.at(trace->dependencies[0].after).kind, "receive");
    QCOMPARE(history.traces().nearest(0, true)->instructions.size(), 1U);
  }

  void aPauseLeavesTheRecentPastAlone() {
    const RunInfo run = madeRun(2, 4);
    History history(run);
    for (uint64_t i = 0; i < 10; ++i) history.add(madeFrame(run, 300 * i, 300 * i + 300));
    for (int i = 0; i < 100; ++i) history.add(madeFrame(run, 3000, 3000));
    const TimeRange recent = history.recent(1, history.latest()->end_ms);
    QCOMPARE(recent.from_ms, 180.0);
    QCOMPARE(balanceOf(history, recent), 2.5 / 4);
    QCOMPARE(history.work(recent).busiestRank(), 3U);
    QVERIFY(!efficiencyOver(history, {400, 500}));
  }

  void ticksAreNiceAndInRange() {
    QCOMPARE(niceTicks(0, 100, 3), (std::vector<double>{0, 50, 100}));
    QVERIFY(niceTicks(1, 1, 5).empty() && niceTicks(0, INFINITY, 5).empty() && niceTicks(0, NAN, 5).empty());
    QRandomGenerator random(1);
    for (int i = 0; i < 2000; ++i) {
      const double span = std::pow(10, random.bounded(12.0) - 4);
      const double low = (random.bounded(200.0) - 100) * span;
      const int most = random.bounded(6, 13);
      const std::vector<double> ticks = niceTicks(low, low + span, most);
      QVERIFY(ticks.size() >= 2 && std::ssize(ticks) <= most);
      QVERIFY(ticks.front() >= low - 1e-8 * span && ticks.back() <= low + span * (1 + 1e-8));
      const double step = ticks[1] - ticks[0];
      QVERIFY(std::abs(niceAbove(0.999 * step) / step - 1) < 1e-6);
    }
  }

  void colourScalesHoldTheirPeakAndSpaceTheirTicks() {
    QRandomGenerator random(2);
    double top = 0;
    for (int i = 0; i < 2000; ++i) {
      const double peak = std::pow(10, random.bounded(8.0) - 4);
      top = steadyTop(top, peak);
      QVERIFY(top >= peak && top < 2 * peak);
      QCOMPARE(steadyTop(top, 0.9 * top), top);
      const ColorScale scale{ColorMap::inferno, top, i % 2 == 0};
      const double gap = 0.05 + random.bounded(0.5);
      const std::vector<double> ticks = scale.ticks(gap);
      QVERIFY(ticks.size() >= 2);
      for (size_t t = 1; t < ticks.size(); ++t) {
        QVERIFY(scale.level(ticks[t]) - scale.level(ticks[t - 1]) >= gap - 1e-9);
      }
    }
  }

  void colourMapsGrowLighter() {
    for (const ColorMap map : {ColorMap::inferno, ColorMap::viridis, ColorMap::ice}) {
      for (int i = 0; i < 20; ++i)
        QVERIFY(qGray(colorAt(map, (i + 1) / 20.0)) > qGray(colorAt(map, i / 20.0)));
      QCOMPARE(colorAt(map, NAN), colorAt(map, 0));
      QCOMPARE(colorAt(map, 7), colorAt(map, 1));
    }
  }

  void flagsNeverCollide() {
    QRandomGenerator random(3);
    const QRectF strip(0, 0, 800, 32);
    for (int round = 0; round < 300; ++round) {
      std::vector<Flag> flags(random.bounded(1, 30));
      for (Flag& flag : flags) flag = {1.0 * random.bounded(800), 1.0 * random.bounded(20, 150)};
      const std::vector<QRectF> places = placeFlags(flags, strip, 2);
      QVERIFY(!anyOverlap(places) && !places.back().isNull());
      for (size_t i = 0; i < flags.size(); ++i) {
        const bool touches = places[i].left() == flags[i].x || places[i].right() == flags[i].x;
        QVERIFY(places[i].isNull() || (touches && strip.contains(places[i])));
      }
    }
  }

  void everyBallIsInViewAndLabelled() {
    const QRectF viewport(0, 0, 400, 280);
    QRandomGenerator random(4);
    for (uint32_t areas = 1; areas <= 40; ++areas) {
      RunInfo run = madeRun(areas, 1);
      for (AreaInfo& area : run.areas) {
        if (areas % 2 == 0) area = {area.name, 100, true, random.bounded(50.0), random.bounded(40.0), 7};
      }
      const CortexLayout layout = layOut(run);
      QCOMPARE(layout.nodes.size(), areas == 1 ? 2 : areas);
      Orbit orbit{.azimuth = 1.0F * random.bounded(-30, 30), .elevation = 10};
      orbit.fit(layout, viewport.size());
      std::vector<Disc> discs;
      discs.reserve(layout.nodes.size());
      for (const auto& node : layout.nodes) discs.push_back(orbit.project(node, viewport));
      const auto labels = placeBesideDiscs(discs, std::vector(discs.size(), QSizeF(28, 12)), viewport);
      QVERIFY(!anyOverlap(labels));
      for (const QRectF& label : labels) QVERIFY(viewport.contains(label));
    }
  }

  void hoverReadsTheCellUnderIt() {
    const RunInfo run = madeRun(2, 4);
    History history(run);
    history.add(madeFrame(run, 0, 1000));
    const QRectF bounds(0, 0, 800, 300);
    const auto read = [&](const Plot& plot, double x, double y) {
      const QRectF area = dataArea(plot, bounds);
      return readOut(plot, bounds, area.topLeft() + QPointF(x * area.width(), y * area.height()));
    };
    const Plot rates = ratePlot(history, {0, 200}, 0);
    QCOMPARE(read(rates, 0.2525, 0.9), "Area A1, 50 to 51 ms\n500 spikes/s");
    QCOMPARE(read(rates, 0.9, 0.9), "");
    const Plot load = loadPlot(history, {0, 200}, groupRanks(run, RankOrder::by_number, {}, 0, 300), 0);
    QCOMPARE(read(load, 0.255, 0.6), "Rank 2, 50 to 52 ms\n30 CPU s/s");
    QCOMPARE(read(balancePlot(history, {0, 200}), 0.255, 0.5), "Balance 62.5 % at 51 ms");
    QCOMPARE(read(trafficPlot(run, rankTraffic(history, {0, 100}), 0), 0.1, 0.9),
             "Sending rank 3, receiving rank 0\n100 kB/s");
  }

  void smallAndLargeRunsGetSensibleFigures() {
    const History single(madeRun(1, 1));
    QCOMPARE(ratePlot(single, {0, 100}, 0).y.categories, QStringList({"E", "I"}));
    QCOMPARE(groupNoun(single.run()), "Population");
    QCOMPARE(trafficPlot(madeRun(2, 1024), {}, 0).x.categories.last(), "1016–1023");
  }

  void outcomesArePutInWords() {
    Outcome outcome{.command = "rebalance knapsack", .applied = true};
    outcome.details =
        R"({"tiles_moved":12,"efficiency_before":0.6,"efficiency_predicted":0.98,"stall_s":0.04})";
    for (const char* part : {"12 tiles", "60%", "98%", "40 ms"})
      QVERIFY2(describe(outcome).contains(part), part);
    outcome.details = R"({"tiles_moved":0,"efficiency_before":0.97,"note":"not worth it"})";
    QCOMPARE(describe(outcome), "Rebalance moved nothing at a balance of 97%. Not worth it.");
    QCOMPARE(describe({.command = "stimulate %2", .reason = "unknown area"}),
             "Refused “stimulate %2”: unknown area.");
    QCOMPARE(markLabel({.command = "levitate now", .applied = true, .details = "["}), "levitate");
    QCOMPARE(asTooltip("<img>"), "<qt>&lt;img&gt;</qt>");
  }
};

QTEST_APPLESS_MAIN(FiguresTest)
#include "figures_test.moc"
