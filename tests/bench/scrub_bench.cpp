// Repeats the frames of a real recording until there is an hour's worth, opens that in the real window, and
// times jumps of the cursor. Prints JSON. Needs a display.
#include <QApplication>
#include <QElapsedTimer>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRandomGenerator>
#include <cmath>
#include <fstream>

#include "app/view/viewer.h"
#include "engine/base/error.h"
#include "engine/protocol/recording.h"
#include "ui/plot/theme.h"

using namespace spikehelm;

namespace {

constexpr uint64_t kFrames = 72'000;
constexpr int kJumps = 60;

void repeat(const std::filesystem::path& from, const std::filesystem::path& to) {
  RecordingReader reader(from);
  const RunInfo& run = reader.run();
  std::vector<Frame> frames;
  while (std::optional<Frame> frame = reader.next()) {
    if (frame->end_ms > frame->begin_ms) frames.push_back(std::move(*frame));
  }
  if (frames.empty()) refuse("{}: no time passes in this recording", from.string());
  const double period_ms = frames.back().end_ms;
  std::ofstream out(to, std::ios::binary);
  out << kRecordingHeader << encode_message(run);
  for (uint64_t sequence = 0; sequence < kFrames; ++sequence) {
    Frame frame = frames[sequence % frames.size()];
    const uint64_t round = sequence / frames.size();
    const double shift_ms = static_cast<double>(round) * period_ms;
    frame.sequence = sequence;
    frame.begin_ms += shift_ms;
    frame.end_ms += shift_ms;
    frame.first_bin += std::llround(shift_ms / run.bin_ms);
    frame.finished = sequence + 1 == kFrames;
    for (InstructionSpan& span : frame.instructions) span.step += std::llround(shift_ms / run.dt_ms);
    if (round > 0) frame.outcomes.clear();
    out << encode_message(frame);
  }
  if (!out.flush()) fail("{}: cannot be written", to.string());
}

double statusMiB(const std::string& key) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(key)) return std::stod(line.substr(key.size())) / 1024;
  }
  return NAN;
}

double millisecondsOf(const QElapsedTimer& timer) { return static_cast<double>(timer.nsecsElapsed()) / 1e6; }

void finishLoading(const view::Viewer& viewer) {
  while (viewer.isLoading()) QApplication::processEvents();
  viewer.throwIfFailed();
}

// From a jump to the painted window; and until the time axes have every frame too.
QJsonObject timeJumps(view::Viewer& viewer, QRandomGenerator& random) {
  ui::Session& session = viewer.session();
  std::vector<double> painted_ms, complete_ms;
  for (int jump = -1; jump < kJumps; ++jump) {  // the first sets up the views
    QElapsedTimer timer;
    timer.start();
    session.seek(random.bounded(session.latestMs()));
    session.publish();
    viewer.window().repaint();
    const double painted = millisecondsOf(timer);
    if (viewer.isLoading()) {
      finishLoading(viewer);
      session.publish();
      viewer.window().repaint();
    }
    if (jump >= 0) {
      painted_ms.push_back(painted);
      complete_ms.push_back(millisecondsOf(timer));
    }
    QApplication::processEvents();
  }
  std::ranges::sort(painted_ms);
  std::ranges::sort(complete_ms);
  return {{"median_ms", painted_ms[kJumps / 2]},
          {"longest_ms", painted_ms.back()},
          {"complete_ms", complete_ms[kJumps / 2]}};
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) refuse("usage: spikehelm-scrub-bench RECORDING NEW.rec");
  repeat(argv[1], argv[2]);
  const QApplication application(argc, argv);
  ui::applyTheme();
  QRandomGenerator random(1);
  QJsonObject report{{"frames", static_cast<qint64>(kFrames)},
                     {"file_mib", static_cast<double>(std::filesystem::file_size(argv[2])) / (1 << 20)}};

  view::Viewer viewer;
  viewer.window().resize(1920, 1080);
  viewer.window().show();
  QElapsedTimer opening;
  opening.start();
  viewer.open(argv[2]);
  finishLoading(viewer);
  report["open_s"] = millisecondsOf(opening) / 1000;
  report["open_mib"] = statusMiB("VmRSS:");

  QJsonObject jumps;
  for (const std::string& name : ui::MainWindow::workspaceNames()) {
    viewer.window().selectWorkspace(name);
    jumps[QString::fromStdString(name)] = timeJumps(viewer, random);
  }
  report["jumps"] = jumps;
  report["history_mib"] = static_cast<double>(viewer.session().history()->bytes()) / (1 << 20);
  report["peak_mib"] = statusMiB("VmHWM:");
  std::fputs(QJsonDocument(report).toJson().constData(), stdout);
  return 0;
} catch (const std::exception& error) {
  return report_error(error);
}
