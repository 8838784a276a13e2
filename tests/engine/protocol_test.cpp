#include <QtTest/QTest>
#include <cmath>
#include <numeric>
#include <random>

#include "engine/simulation/pacer.h"
#include "engine/protocol/command.h"
#include "engine/protocol/script.h"
#include "engine/protocol/columns.h"
#include "engine/protocol/recording.h"
#include "engine/simulation/spike_statistics.h"
#include "tests/support/program.h"

using namespace spikehelm;

namespace {

QString refusal_of(const std::string& text) {
  try {
    parse_command(text);
    return "";
  } catch (const InputError& error) {
    return error.what();
  }
}

double pearson(const std::vector<double>& x, const std::vector<double>& y) {
  const auto n = double(x.size());
  const auto covariance = [&](const std::vector<double>& a, const std::vector<double>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0) / n -
           std::accumulate(a.begin(), a.end(), 0.0) * std::accumulate(b.begin(), b.end(), 0.0) / n / n;
  };
  return covariance(x, y) / std::sqrt(covariance(x, x) * covariance(y, y));
}

}  // namespace

class ProtocolTest : public QObject {
  Q_OBJECT

 private slots:
  void refusals_name_the_cause() {
    QVERIFY(refusal_of("rebalanse").contains("did you mean 'rebalance'"));
    QVERIFY(refusal_of("stimulate V1 curent=1 duration=2").contains("did you mean 'current'"));
    QVERIFY(refusal_of("stimulate V1 current=nan duration=2").contains("current must be a number"));
    QVERIFY(refusal_of("stimulate V1 current=1").contains("usage"));
    QVERIFY(refusal_of("memory-level 4").contains("unknown memory level"));
    QVERIFY(refusal_of("step -1").contains("must be from"));
    QVERIFY(refusal_of("pause\nresume").contains("one line"));
  }

  void any_text_is_refused_or_survives_a_round_trip() {
    const std::vector<std::string> pieces = {"stimulate ", "step ", "speed ",  "rebalance ", "memory-level ",
                                             "current=",   "rate=", "weight=", " duration=", "force",
                                             "max",        "\"",    "\\",      " ",          "1",
                                             "2.5",        "-",     "e9",      "V1 ",        "\xC3\xA9",
                                             "="};
    std::mt19937 random(1);
    int parsed = 0;
    for (int trial = 0; trial < 20'000; ++trial) {
      std::string text;
      for (size_t n = 1 + random() % 6; n > 0; --n) text += pieces[random() % pieces.size()];
      if (refusal_of(text).isEmpty()) {
        ++parsed;
        const std::string canonical = to_text(parse_command(text));
        QCOMPARE(to_text(parse_command(canonical)), canonical);
      }
      const Command stimulus = parse_command(to_text(command::Stimulate{text, 1, 2}));
      QCOMPARE(std::get<command::Stimulate>(stimulus).target, text);
    }
    QVERIFY(parsed > 100);
  }

  void a_probe_keeps_every_digit_of_an_id() {
    const std::string text = "probe v1 18446744073709551615";
    QCOMPARE(to_text(parse_command(text)), text);
    QVERIFY(refusal_of("probe v1 18446744073709551616").contains("the id must be"));
    QVERIFY(refusal_of("probe v1 1.5").contains("whole number"));
  }

  void a_script_reads_the_same_however_it_was_saved() {
    const QTemporaryDir folder;
    const QString text = "# spikehelm commands 1\n\n10:pause\n 20.5 : stimulate é current=1 duration=2";
    const QByteArray utf16("\xFF\xFE" +
                           QByteArray(reinterpret_cast<const char*>(text.utf16()), 2 * text.size()));
    const std::vector<QByteArray> saved = {text.toUtf8(),
                                           "\xEF\xBB\xBF" + text.toUtf8().replace("\n", "\r\n"),
                                           text.toLatin1().replace("\n", "\r"), utf16};
    for (const QByteArray& bytes : saved) {
      const auto script = read_script(test::save(folder.filePath("log"), bytes).toStdString());
      QCOMPARE(script.size(), 2UL);
      QCOMPARE(script[1].time_ms, 20.5);
      QCOMPARE(script[1].command, std::string("stimulate é current=1 duration=2"));
    }
  }

  void a_recording_opens_up_to_its_last_whole_frame_and_damage_is_noticed() {
    RunInfo run{"m"};
    run.ranks = 1;
    run.dt_ms = run.bin_ms = 1;
    Frame frame;
    frame.ranks.resize(1);
    frame.spike_digest = ~uint64_t{0};
    const std::string one = encode_message(frame);
    const std::string whole = std::string(kRecordingHeader) + encode_message(run) + one + one;
    const QTemporaryDir folder;
    const auto frames_in = [&](const std::string& bytes) {
      RecordingReader reader(
          test::save(folder.filePath("rec"), QByteArray::fromStdString(bytes)).toStdString());
      int count = 0;
      while (const std::optional<Frame> read = reader.next())
        count += read->spike_digest == frame.spike_digest ? 1 : 0;
      return count;
    };
    QCOMPARE(frames_in(whole), 2);
    for (size_t cut = 1; cut <= one.size(); cut += 7)
      QCOMPARE(frames_in(whole.substr(0, whole.size() - cut)), 1);
    std::string damaged = whole;
    damaged[damaged.size() - 20] ^= 1;
    QVERIFY_THROWS_EXCEPTION(InputError, frames_in(damaged));
  }

  void running_statistics_equal_those_of_the_whole_record() {
    constexpr uint32_t kNeurons = 500, kSteps = 3010, kBin = 20;
    std::mt19937 random(2);
    SpikeStatistics statistics(kNeurons, kBin);
    std::vector<std::vector<double>> trains(kNeurons);
    for (uint32_t step = 1; step <= kSteps; ++step) {
      for (uint32_t n = 0; n < kNeurons; ++n) {
        if (random() % (step % 200 < 40 ? 300 : 3000) != 0) continue;
        statistics.add(step, n);
        trains[n].push_back(step);
      }
    }
    std::vector<std::vector<double>> binned;
    std::vector<double> cvs, correlations;
    for (const std::vector<double>& train : trains) {
      if (!train.empty() && binned.size() < 200) {
        binned.emplace_back(kSteps / kBin + 1);
        for (const double step : train) ++binned.back()[size_t(step - 1) / kBin];
        for (size_t other = 0; other + 1 < binned.size(); ++other)
          correlations.push_back(pearson(binned.back(), binned[other]));
      }
      if (train.size() < 3) continue;
      const auto intervals = double(train.size() - 1);
      const double mean = (train.back() - train.front()) / intervals;
      double squares = 0;
      for (size_t i = 1; i < train.size(); ++i) squares += std::pow(train[i] - train[i - 1] - mean, 2);
      cvs.push_back(std::sqrt(squares / intervals) / mean);
    }
    const auto mean = [](const std::vector<double>& x) {
      return std::accumulate(x.begin(), x.end(), 0.0) / double(x.size());
    };
    const PopulationSummary summary = statistics.summarise(kSteps, 0.1);
    QVERIFY(std::abs(summary.cv_isi.value() - mean(cvs)) < 1e-9);
    QVERIFY(std::abs(summary.correlation.value() - mean(correlations)) < 1e-9);
  }

  void the_pacer_grants_what_the_speed_limit_allows() {
    for (const double factor : {1e-3, 0.25}) {
      Pacer pacer(2, 0.1);
      pacer.set_limit(factor, 0);
      double clock = 0, steps = 0;
      while (clock < 10) {
        clock += std::min(pacer.wait_s(clock), 0.04) + 1e-6;
        const uint32_t granted = pacer.grant(clock, 5);
        QVERIFY(granted <= 5);
        pacer.observe(granted, granted * 1e-5);
        clock += granted * 1e-5;
        steps += granted;
      }
      QVERIFY(std::abs(steps * 1e-4 / clock / factor - 1) < 0.03);
    }
  }
};

QTEST_GUILESS_MAIN(ProtocolTest)
#include "protocol_test.moc"
