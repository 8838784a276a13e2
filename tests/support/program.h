// Runs the real `spikehelm` program for a test.
#pragma once

#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QTemporaryDir>

#include "tests/support/paths.h"

namespace spikehelm::test {

constexpr int kPatienceMs = 300'000;

inline QString qt_path(const std::filesystem::path& path) { return QString::fromStdString(path.string()); }

inline QByteArray contents(const QString& path) {
  QFile file(path);
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

inline QString save(const QString& path, const QByteArray& bytes) {
  QFile file(path);
  if (!file.open(QIODevice::WriteOnly) || file.write(bytes) != bytes.size())
    throw std::runtime_error("cannot save");
  return path;
}

struct Finished {
  int status = -1;
  QString out, err;

  QJsonObject json() const { return QJsonDocument::fromJson(out.toUtf8()).object(); }
};

inline Finished wait_for(QProcess& process) {
  if (process.state() != QProcess::NotRunning && !process.waitForFinished(kPatienceMs))
    return {-1, "", "timed out"};
  return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1,
          process.readAllStandardOutput(), process.readAllStandardError()};
}

// Words are split as a shell would, with double quotes.
inline Finished spikehelm_program(const QString& words) {
  QProcess process;
  process.start(qt_path(program("spikehelm")), QProcess::splitCommand(words));
  return wait_for(process);
}

// `spikehelm run WORDS` in a temporary run folder.
class Run {
 public:
  explicit Run(const QString& words) {
    process_.start(qt_path(program("spikehelm")), QProcess::splitCommand("run " + words)
                                                      << "--out" << folder());
  }
  ~Run() {
    process_.terminate();
    process_.waitForFinished(kPatienceMs);
  }

  QString folder() const { return parent_.filePath("run"); }
  QString file(const QString& name) const { return folder() + "/" + name; }
  QProcess& process() { return process_; }
  Finished finish() { return wait_for(process_); }

  // Waits for the end. Throws, which fails the test, unless the run succeeded.
  QJsonObject report() {
    const Finished finished = finish();
    if (finished.status != 0) throw std::runtime_error("the run failed: " + finished.err.toStdString());
    return QJsonDocument::fromJson(contents(file("report.json"))).object();
  }
  QString digest() { return report()["spike_digest"].toString(); }

 private:
  QTemporaryDir parent_;
  QProcess process_;
};

}  // namespace spikehelm::test
