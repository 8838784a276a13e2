#include "ui/workspaces/experiment/save_button.h"

#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>
#include <QLabel>
#include <QPlainTextEdit>
#include <QPushButton>

#include "ui/store/preferences.h"
#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"
#include "ui/workspaces/experiment/saved_experiment.h"

namespace spikehelm::ui::experiment {
namespace {

void showSaved(QWidget& window, const SavedExperiment& experiment, const std::filesystem::path& file) {
  QLabel* words =
      makeLabel(QString("This command repeats the experiment, and so does the script %1. %2")
                    .arg(text(SavedExperiment::scriptOf(file).string()), text(experiment.expectation())));
  words->setTextFormat(Qt::PlainText);
  words->setWordWrap(true);
  auto* line = new QPlainTextEdit(text(experiment.commandLine(file)));
  nameWidget(line, "Command line");
  line->setReadOnly(true);
  QPushButton* copy = makeButton("Copy", "Copy the command line", "Puts the command line on the clipboard.");
  QObject::connect(copy, &QPushButton::clicked, line,
                   [line] { QGuiApplication::clipboard()->setText(line->toPlainText()); });
  showListDialog(window, "Experiment saved", widgetWith(makeColumn({words, {line, 1}, copy}, 8)), {640, 260});
}

void askToSaveExperiment(QWidget& window, const Session& session) try {
  const SavedExperiment experiment(session);
  auto* dialog = new QFileDialog(&window, "Save experiment", readPreference("figure-folder").toString(),
                                 "Commands (*.commands);;All files (*)");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix("commands");
  dialog->selectFile("experiment.commands");
  QObject::connect(dialog, &QFileDialog::fileSelected, &window, [&window, experiment](const QString& file) {
    try {
      experiment.save(file.toStdString());
      writePreference("figure-folder", QFileInfo(file).absolutePath());
      showSaved(window, experiment, file.toStdString());
    } catch (const std::exception& error) {
      showProblem(window, "Not saved", error.what());
    }
  });
  dialog->open();
} catch (const std::exception& error) {
  showProblem(window, "Not saved", error.what());
}

}  // namespace

QWidget* makeSaveButton(Session& session) {
  QPushButton* button = makeButton("Save experiment…", "Save experiment",
                                   "Saves the commands and the command line that repeat this run up to now.");
  QObject::connect(button, &QPushButton::clicked, &session, [button, &session] {
    if (session.latest() != nullptr) askToSaveExperiment(*button->window(), session);
  });
  return button;
}

}  // namespace spikehelm::ui::experiment
