#include "ui/shell/start/resume_dialog.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QDir>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QSpinBox>
#include <QThread>

#include "engine/base/error.h"
#include "engine/protocol/recording.h"
#include "ui/shell/start/form_parts.h"
#include "ui/shell/start/run_request.h"
#include "ui/store/session.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {
namespace {

constexpr int kMostRanks = 256;

// What the recording beside a checkpoint says of its run.
std::optional<RunInfo> runOf(const QString& checkpoint) try {
  const std::filesystem::path file = checkpoint.toStdString();
  if (file.parent_path().filename() != kCheckpointFolder) return std::nullopt;
  return RecordingReader(file.parent_path().parent_path() / kRecordingFile).run();
} catch (const InputError&) {
  return std::nullopt;
}

std::optional<double> timeOf(const QString& checkpoint, const std::optional<RunInfo>& run) {
  static const QRegularExpression kStep(R"(/step-(\d+)\.ckpt$)");
  const QRegularExpressionMatch step = kStep.match(checkpoint);
  return run && step.hasMatch() ? std::optional(step.captured(1).toDouble() * run->dt_ms) : std::nullopt;
}

class ResumeDialog : public QDialog {
 public:
  ResumeDialog(QWidget& window, const QString& path) : QDialog(&window) {
    nameWidget(this, "Resume a checkpoint");
    setWindowTitle("Resume a checkpoint");
    setAttribute(Qt::WA_DeleteOnClose);
    setMinimumWidth(620);
    ranks_->setRange(1, kMostRanks);
    duration_->setRange(0, 1e9);
    duration_->setDecimals(0);
    duration_->setSingleStep(1000);
    duration_->setSuffix(" ms");
    duration_->setSpecialValueText("As before");
    paused_->setChecked(true);
    folder_->setPlaceholderText("None: the run is temporary");

    auto* form = new QFormLayout(this);
    addPathField(form, "Earlier run", source_, {},
                 "A run folder with checkpoints, or one checkpoint's file.");
    addField(form, "Checkpoint", checkpoints_,
             "The run goes on from here, with the spikes that it would have had.");
    addField(form, "Ranks", ranks_, "MPI processes on this machine. Any number gives the same spikes.");
    addField(form, "Duration", duration_, "It counts from the end of the first run's warm-up.");
    addField(form, "Start paused", paused_, "The engine then waits at the checkpoint.");
    addPathField(form, "New run folder", folder_, {}, "New or empty. The earlier folder stays as it is.");
    form->addRow(problem_);
    form->addRow(makeDialogButtons(this, resume_));
    lightenFields(*this);

    connect(source_, &QLineEdit::textChanged, this, &ResumeDialog::listCheckpoints);
    connect(checkpoints_, &QComboBox::activated, this, &ResumeDialog::suitDuration);
    connect(folder_, &QLineEdit::textChanged, this, &ResumeDialog::check);
    source_->setText(path);
    listCheckpoints();
  }

  ResumeRequest request() const {
    return {checkpoints_->currentData().toString(), ranks_->value(), duration_->value(), paused_->isChecked(),
            absolutePath(folder_->text())};
  }

 private:
  void listCheckpoints() {
    const QStringList files = checkpointsAt(absolutePath(source_->text()));
    run_ = files.isEmpty() ? std::nullopt : runOf(files[0]);
    checkpoints_->clear();
    for (const QString& file : files) {
      const std::optional<double> time_ms = timeOf(file, run_);
      checkpoints_->addItem(time_ms ? "At " + formatModelTime(*time_ms) : QFileInfo(file).fileName(), file);
    }
    if (run_)
      ranks_->setValue(static_cast<int>(std::min<uint32_t>(run_->ranks, QThread::idealThreadCount())));
    if (!folder_->isModified()) folder_->setText(suggestFolder(run_ ? text(run_->model) : "resumed"));
    suitDuration();
  }

  // A run that had reached its end would otherwise end again at once.
  void suitDuration() {
    const std::optional<double> time_ms = timeOf(checkpoints_->currentData().toString(), run_);
    const bool is_at_end = time_ms && run_->end_ms > 0 && *time_ms > run_->end_ms - run_->dt_ms / 2;
    duration_->setValue(is_at_end ? 2 * run_->end_ms : 0);
    check();
  }

  void check() {
    const QString problem = source_->text().isEmpty()
                                ? "Choose the folder of a run that has written a checkpoint."
                            : checkpoints_->count() == 0 ? "There is no checkpoint there."
                                                         : folderProblem(absolutePath(folder_->text()));
    setWords(problem_, problem, source_->text().isEmpty() ? theme().muted : theme().problem);
    resume_->setEnabled(problem.isEmpty());
  }

  QLineEdit *source_ = new QLineEdit, *folder_ = new QLineEdit;
  QComboBox* checkpoints_ = new QComboBox;
  QSpinBox* ranks_ = new QSpinBox;
  QDoubleSpinBox* duration_ = new QDoubleSpinBox;
  QCheckBox* paused_ = new QCheckBox;
  QLabel* problem_ = makeWords("Problem");
  QPushButton* resume_ = new QPushButton("&Resume");
  std::optional<RunInfo> run_;
};

}  // namespace

QStringList ResumeRequest::runArguments() const {
  QStringList words{"run", "--resume", checkpoint, "--ranks", QString::number(ranks), "--listen"};
  if (duration_ms > 0) words << "--duration" << QString::number(duration_ms, 'g', 12);
  if (paused) words << "--paused";
  return words;
}

QStringList checkpointsAt(const QString& path) {
  if (path.isEmpty()) return {};
  if (QFileInfo(path).isFile()) return path.endsWith(".ckpt") ? QStringList{path} : QStringList();
  QDir folder(path);
  folder.cd(text(std::string(kCheckpointFolder)));  // if it has one
  QStringList files;
  for (const QString& name : folder.entryList({"*.ckpt"}, QDir::Files, QDir::Name | QDir::Reversed))
    files << folder.absoluteFilePath(name);
  return files;
}

void askToResume(QWidget& window, const QString& path,
                 const std::function<void(const ResumeRequest&)>& resume) {
  auto* dialog = new ResumeDialog(window, path);
  QObject::connect(dialog, &QDialog::accepted, &window, [dialog, resume] { resume(dialog->request()); });
  dialog->open();
}

QWidget* makeResumeButton(Session& session, const std::function<void(const QString&)>& ask) {
  QPushButton* button =
      makeButton("Resume…", "Resume this run", "Goes on from one of this run's checkpoints.");
  button->hide();
  QObject::connect(button, &QPushButton::clicked, &session, [&session, ask] { ask(text(session.folder())); });
  QObject::connect(
      &session, &Session::stateChanged, button, [&session, button, seen = LinkState::starting]() mutable {
        if (std::exchange(seen, session.link()) == session.link()) return;
        button->setVisible(seen != LinkState::live && !checkpointsAt(text(session.folder())).isEmpty());
      });
  return button;
}

}  // namespace spikehelm::ui
