// Layouts that a real run seldom gives: instructions that overlap, touch, last no time or start before zero.
#include <QTest>
#include <random>

#include "engine/output/trace/trace_reader.h"
#include "tests/support/program.h"

using namespace spikehelm;

namespace {

constexpr uint32_t kRanks = 3, kFrames = 20, kSpans = 40;

std::string random_recording(uint32_t seed) {
  std::mt19937 random(seed);
  const auto nanoseconds = [&](uint32_t below) { return static_cast<double>(random() % below) * 1e-9; };
  const std::vector<std::string> kinds = {"update", "build", "send", "receive", "free", "from the future"};
  RunInfo run;
  run.ranks = kRanks;
  run.dt_ms = run.bin_ms = 1;
  std::string bytes = std::string(kRecordingHeader) + encode_message(run);
  for (uint32_t count = 0; count < kFrames; ++count) {
    Frame frame;
    frame.sequence = count;
    frame.ranks.resize(kRanks);
    frame.end_ms = static_cast<double>(random() % 2);
    frame.wall_s = nanoseconds(3);
    frame.clock_s = nanoseconds(3) * count;
    frame.instructions.resize(kSpans);
    for (InstructionSpan& span : frame.instructions) {
      span.rank = random() % kRanks;
      span.kind = kinds[random() % kinds.size()];
      span.begin_s = count * 50e-9 + nanoseconds(100) - 20e-9;
      span.end_s = span.begin_s + nanoseconds(10);
    }
    bytes += encode_message(frame);
  }
  return bytes;
}

}  // namespace

class TraceLayoutTest : public QObject {
  Q_OBJECT

 private slots:
  void slices_of_a_track_never_meet() {
    const QTemporaryDir folder;
    for (uint32_t seed = 0; seed < 50; ++seed) {
      test::save(folder.filePath("telemetry.rec"), QByteArray::fromStdString(random_recording(seed)));
      trace::TraceReader reader(results::open_run(folder.path().toStdString()));
      std::map<uint32_t, trace::Nanoseconds> last_end;
      const auto follows = [&](const trace::Slice& slice) {
        const bool is_clear = !last_end.contains(slice.track) || last_end[slice.track] < slice.begin;
        last_end[slice.track] = slice.end;
        return is_clear && slice.begin < slice.end;
      };

      uint32_t placed = 0;
      while (const std::optional<trace::TraceFrame> traced = reader.next()) {
        QVERIFY(follows({trace::TraceReader::frames_track(0), traced->begin, traced->end}));
        for (const uint32_t place : traced->order) {
          const trace::Slice& slice = traced->slices[place];
          const InstructionSpan& span = traced->frame.instructions[place];
          QVERIFY(follows(slice));
          QCOMPARE(reader.tracks().at(slice.track).rank, span.rank);
          QVERIFY(std::abs(static_cast<double>(slice.begin) - std::max(span.begin_s, 0.0) * 1e9) < 1);
          QVERIFY(std::abs(static_cast<double>(slice.end) - std::max(span.end_s, 0.0) * 1e9) < 3);
          ++placed;
        }
        for (const trace::Sample& sample : traced->samples) QVERIFY(std::isfinite(sample.value));
      }
      QCOMPARE(placed, kFrames * kSpans);
    }
  }
};

QTEST_GUILESS_MAIN(TraceLayoutTest)
#include "trace_layout_test.moc"
