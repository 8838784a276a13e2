#include "ui/shell/start/new_run_dialog.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>

#include "ui/shell/start/estimator.h"
#include "ui/shell/start/form_parts.h"
#include "ui/store/memory_wording.h"
#include "ui/widgets/notes.h"

namespace spikehelm::ui {
namespace {

constexpr int kMostRanks = 256;
constexpr int kWidth = 640;

QColor colorOf(Estimate::Verdict verdict) {
  if (verdict == Estimate::Verdict::refused) return theme().problem;
  if (verdict == Estimate::Verdict::too_large) return theme().warning;
  return verdict == Estimate::Verdict::fits ? theme().text : theme().muted;
}

class NewRunDialog : public QDialog {
 public:
  NewRunDialog(QWidget* parent, const QString& program, const QString& model_file,
               std::function<void(const RunRequest&)> start)
      : QDialog(parent), estimator_(program, [this](const Estimate& estimate) {
          estimate_ = estimate;
          showState();
        }) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle("New run");
    nameWidget(this, "New run");
    file_->setText(model_file);
    addModelFields();
    addEngineFields();
    if (!model_file.isEmpty()) model_->setCurrentIndex(model_->count() - 1);

    estimate_words_->setMinimumHeight(4 * fontMetrics().lineSpacing());
    auto* column = new QVBoxLayout(this);
    column->setSpacing(12);
    column->addLayout(form_);
    column->addWidget(estimate_words_, 1);
    notes_->setMinimumHeight(7 * fontMetrics().lineSpacing());
    // The dialog must fit a small screen.
    notes_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
    column->addWidget(notes_, 3);
    column->addWidget(problem_words_);
    column->addWidget(makeDialogButtons(this, start_));
    setMinimumWidth(kWidth);
    lightenFields(*this);

    connect(this, &QDialog::accepted, this, [this, start = std::move(start)] { start(request()); });
    connect(model_, &QComboBox::currentIndexChanged, this, &NewRunDialog::modelChanged);
    connect(file_, &QLineEdit::textChanged, this, &NewRunDialog::modelChanged);
    connect(data_, &QLineEdit::textChanged, this, &NewRunDialog::estimateAgain);
    for (QDoubleSpinBox* box : {scale_, indegree_scale_})
      connect(box, &QDoubleSpinBox::valueChanged, this, &NewRunDialog::estimateAgain);
    for (QCheckBox* box : {thalamus_, plastic_})
      connect(box, &QCheckBox::toggled, this, &NewRunDialog::estimateAgain);
    connect(ranks_, &QSpinBox::valueChanged, this, &NewRunDialog::estimateAgain);
    for (QComboBox* box : {backend_, level_})
      connect(box, &QComboBox::currentIndexChanged, this, &NewRunDialog::estimateAgain);
    for (QLineEdit* field : {seed_, folder_})
      connect(field, &QLineEdit::textChanged, this, &NewRunDialog::showState);
    modelChanged();
  }

  void accept() override {
    showState();  // the folder may have filled meanwhile
    if (start_->isEnabled()) QDialog::accept();
  }

 private:
  void addModelFields() {
    model_->addItem("cortex: a small cortex of many areas", "cortex");
    model_->addItem("microcircuit: the column of Potjans and Diesmann", "microcircuit");
    model_->addItem("balanced: a balanced random network, for benchmarks", "balanced");
    model_->addItem("brunel: Brunel’s sparse random network", "brunel");
    model_->addItem("multi-area: the macaque’s visual areas, from a data folder", "multi-area");
    model_->addItem("A TOML or SONATA file", "");
    addField(form_, "&Model", model_, "A built-in model, or one from a file.");
    file_row_ = addPathField(form_, "Model &file", file_, "Models (*.toml *.json);;All files (*)",
                             "A .toml model, or a SONATA config.json.");
    data_row_ = addPathField(form_, "&Data folder", data_, {},
                             "A copy of the upstream files, as 'spikehelm model fetch multi-area' makes it.");
    nameWidget(thalamus_, "Thalamus",
               "Adds the published thalamic population TH, which fires for 10 ms at 700 ms.");
    form_->addRow(QString(), thalamus_);
    nameWidget(plastic_, "Plastic",
               "The synapses between excitatory neurons learn by STDP, as in NEST's hpc_benchmark.");
    form_->addRow(QString(), plastic_);
    for (QDoubleSpinBox* box : {scale_, indegree_scale_}) {
      box->setDecimals(3);
      box->setRange(0.001, 1000);
      box->setSingleStep(0.1);
      box->setValue(1);
    }
    addField(form_, "&Scale", scale_, "A factor on the populations' sizes.");
    addField(form_, "&In-degree scale", indegree_scale_,
             "A factor on the number of synapses onto each neuron. A built-in model makes up for it with its "
             "weights.");
    addField(form_, "S&eed", seed_, "Sets the connections, the initial state and the noise.");
  }

  void addEngineFields() {
    ranks_->setRange(1, kMostRanks);
    ranks_->setValue(2);
    addField(form_, "&Ranks", ranks_, "MPI ranks on this machine. They share its cores.");
    backend_->addItem("Automatic: a GPU if there is one", "auto");
    backend_->addItem("CPU", "cpu");
    backend_->addItem("CUDA", "cuda");
    addField(form_, "&Back end", backend_,
             "Where the network runs. For Automatic, the estimate is the CPU's.");
    for (const LevelWords& level : kLevelWords) level_->addItem(level.label, level.name);
    level_->setCurrentIndex(level_->findData(RunRequest().memory_level));
    addField(form_, "Memory &level", level_,
             "Levels 0 to 3 store the synapses. Procedural draws them again at each spike.");
    folder_->setPlaceholderText("None: the recording is deleted when its window closes");
    addPathField(form_, "Run f&older", folder_, {},
                 "A new or empty folder for the spikes, the recording and the report.");
    nameWidget(spikes_, "Write spikes", "The file grows for as long as the run goes on.");
    spikes_->setChecked(RunRequest().record_spikes);
    form_->addRow(QString(), spikes_);
  }

  RunRequest request() const {
    const QString builtin = model_->currentData().toString();
    return {.model = builtin.isEmpty() ? absolutePath(file_->text()) : builtin,
            .data = builtin == "multi-area" ? absolutePath(data_->text()) : QString(),
            .scale = scale_->value(),
            .indegree_scale = indegree_scale_->value(),
            .thalamus = builtin == "microcircuit" && thalamus_->isChecked(),
            .plastic = builtin == "balanced" && plastic_->isChecked(),
            .ranks = ranks_->value(),
            .backend = backend_->currentData().toString(),
            .memory_level = level_->currentData().toString(),
            .seed = seed_->text().toULongLong(),
            .record_spikes = spikes_->isChecked() && !absolutePath(folder_->text()).isEmpty(),
            .folder = absolutePath(folder_->text())};
  }

  void modelChanged() {
    const QString builtin = model_->currentData().toString();
    form_->setRowVisible(file_row_, builtin.isEmpty());
    form_->setRowVisible(data_row_, builtin == "multi-area");
    form_->setRowVisible(thalamus_, builtin == "microcircuit");
    form_->setRowVisible(plastic_, builtin == "balanced");
    if (!folder_->isModified()) folder_->setText(suggestFolder(request().model));
    estimateAgain();
  }

  void estimateAgain() {
    const RunRequest asked = request();
    estimator_.ask(asked);
    estimate_ = {Estimate::Verdict::unknown,
                 asked.model.isEmpty() ? "Choose a model file." : "Estimating the memory…"};
    showState();
  }

  QString problem() const {
    bool is_whole = false;
    seed_->text().toULongLong(&is_whole);
    if (!is_whole) return "The seed must be a whole number from 0 to 18446744073709551615.";
    return folderProblem(request().folder);
  }

  void showState() {
    const QString words = problem();
    setWords(estimate_words_, estimate_.words, colorOf(estimate_.verdict));
    setWords(problem_words_, words, theme().problem);
    notes_->setNotes(estimate_.notes);
    notes_->setVisible(!estimate_.notes.isEmpty());
    problem_words_->setVisible(!words.isEmpty());
    spikes_->setEnabled(!request().folder.isEmpty());  // a temporary run keeps nothing
    start_->setEnabled(words.isEmpty() && !request().model.isEmpty() &&
                       estimate_.verdict != Estimate::Verdict::refused);
    if (isVisible()) resize(width(), std::max(height(), heightForWidth(width())));
  }

  QFormLayout* form_ = new QFormLayout;
  QComboBox *model_ = new QComboBox, *backend_ = new QComboBox, *level_ = new QComboBox;
  QLineEdit *file_ = new QLineEdit, *data_ = new QLineEdit, *folder_ = new QLineEdit;
  QLineEdit* seed_ = new QLineEdit("1");
  QWidget *file_row_ = nullptr, *data_row_ = nullptr;
  QCheckBox* thalamus_ = new QCheckBox("Add the &thalamus and its pulse");
  QCheckBox* plastic_ = new QCheckBox("Make the excitatory synapses &plastic");
  QDoubleSpinBox *scale_ = new QDoubleSpinBox, *indegree_scale_ = new QDoubleSpinBox;
  QSpinBox* ranks_ = new QSpinBox;
  QCheckBox* spikes_ = new QCheckBox("Write e&very spike to spikes.h5");
  QLabel *estimate_words_ = makeWords("Estimate"), *problem_words_ = makeWords("Problem");
  NoteList* notes_ = new NoteList;
  QPushButton* start_ = new QPushButton("Start");
  Estimate estimate_;
  Estimator estimator_;
};

}  // namespace

void askForRun(QWidget& window, const QString& program, const QString& model_file,
               std::function<void(const RunRequest&)> start) {
  (new NewRunDialog(&window, program, model_file, std::move(start)))->open();
}

}  // namespace spikehelm::ui
