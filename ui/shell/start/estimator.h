#pragma once

#include <QTimer>
#include <functional>

#include "ui/shell/start/run_request.h"

class QProcess;

namespace spikehelm::ui {

struct Estimate {
  enum class Verdict { unknown, fits, too_large, refused };
  Verdict verdict = Verdict::unknown;
  QString words;
  QStringList notes;  // of the model's reader
};

// Puts the output of `spikehelm estimate --json` into words, beside the memory that this machine has free.
Estimate readEstimate(const QByteArray& json, const RunRequest& request, quint64 free_bytes);

// Runs `spikehelm estimate` beside the window. Only the newest question is answered.
class Estimator : public QObject {
 public:
  Estimator(QString program, std::function<void(const Estimate&)> answer);
  ~Estimator() override;

  void ask(const RunRequest& request);  // one without a model gets no answer

 private:
  void forget();
  void start();
  void finish();

  QString program_;
  std::function<void(const Estimate&)> answer_;
  RunRequest request_;
  QTimer typing_;
  QProcess* process_ = nullptr;
};

}  // namespace spikehelm::ui
