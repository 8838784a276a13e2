#include "ui/shell/start/estimator.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>

#include "engine/base/error.h"
#include "engine/base/memory.h"
#include "engine/base/text.h"
#include "ui/store/memory_wording.h"

namespace spikehelm::ui {
namespace {

constexpr int kTypingMs = 200;
constexpr int kLongestComplaint = 600;

QString count(const QJsonValue& value) { return QString::fromStdString(format_count(value.toInteger())); }

}  // namespace

Estimate readEstimate(const QByteArray& json, const RunRequest& request, quint64 free_bytes) {
  const QJsonDocument all = QJsonDocument::fromJson(json);
  const auto peak = [&](const QString& level, const char* side) -> quint64 {
    return std::max<qint64>(all["levels"][level][side]["peak_bytes"].toInteger(), 0);
  };
  const quint64 host = peak(request.memory_level, "host"), device = peak(request.memory_level, "device");
  if (host == 0) return {Estimate::Verdict::unknown, "There is no estimate: its answer cannot be read."};

  // The fullest rank stands for all, so this errs on the safe side.
  const quint64 total = host * request.ranks;
  QString words = QString("%1 neurons and %2 synapses.\nPredicted memory: up to %3")
                      .arg(count(all["neurons"]), count(all["synapses"]), formatBytes(total));
  if (request.ranks > 1) words += " (" + formatBytes(host) + " a rank)";
  words += ", of " + formatBytes(free_bytes) + " free.";
  if (device > 0) words += " Each rank also needs " + formatBytes(device) + " on its GPU.";
  if (total > free_bytes) {
    const quint64 redrawn = peak("procedural", "host") * request.ranks;
    words += redrawn <= free_bytes
                 ? "\nThat may not fit. The memory level “procedural” needs " + formatBytes(redrawn) +
                       ", but is slower."
                 : "\nThat may not fit. Lower the scale or the in-degree scale, or use fewer ranks.";
  }
  QStringList notes;
  for (const QJsonValue note : all["notes"].toArray()) notes << note.toString();
  return {total > free_bytes ? Estimate::Verdict::too_large : Estimate::Verdict::fits, words, notes};
}

Estimator::Estimator(QString program, std::function<void(const Estimate&)> answer)
    : program_(std::move(program)), answer_(std::move(answer)) {
  typing_.setSingleShot(true);
  typing_.setInterval(kTypingMs);
  connect(&typing_, &QTimer::timeout, this, &Estimator::start);
}

Estimator::~Estimator() {
  forget();
  for (QProcess* process : findChildren<QProcess*>()) process->waitForFinished();
}

void Estimator::ask(const RunRequest& request) {
  forget();
  request_ = request;
  if (!request.model.isEmpty()) typing_.start();
}

void Estimator::forget() {
  typing_.stop();
  if (process_ == nullptr) return;
  process_->disconnect(this);
  std::exchange(process_, nullptr)->kill();
}

void Estimator::start() {
  auto* process = process_ = new QProcess(this);
  connect(process, &QProcess::finished, this, &Estimator::finish);
  connect(process, &QProcess::finished, process, &QObject::deleteLater);
  connect(process, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
    if (error != QProcess::FailedToStart) return;
    std::exchange(process_, nullptr)->deleteLater();
    answer_({Estimate::Verdict::refused, program_ + " cannot be started."});
  });
  process->start(program_, request_.estimateArguments(), QIODevice::ReadOnly);
}

void Estimator::finish() {
  QProcess& process = *std::exchange(process_, nullptr);
  const int status = process.exitStatus() == QProcess::NormalExit ? process.exitCode() : kExitFailure;
  if (status == kExitDone)
    return answer_(readEstimate(process.readAllStandardOutput(), request_, available_bytes()));
  const QString complaint = QString::fromUtf8(process.readAllStandardError())
                                .section("spikehelm: ", -1)
                                .trimmed()
                                .left(kLongestComplaint);
  if (status == kExitBadInput) return answer_({Estimate::Verdict::refused, "This cannot run: " + complaint});
  answer_({Estimate::Verdict::unknown,
           "There is no estimate: " + (complaint.isEmpty() ? "the program that makes it died." : complaint)});
}

}  // namespace spikehelm::ui
