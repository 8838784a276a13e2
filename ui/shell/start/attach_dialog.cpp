#include "ui/shell/start/attach_dialog.h"

#include <QDialog>
#include <QFormLayout>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>
#include <QTabWidget>
#include <QTimer>
#include <QTreeWidget>

#include "engine/base/text.h"
#include "ui/shell/start/form_parts.h"
#include "ui/shell/start/run_request.h"
#include "ui/store/wording.h"
#include "ui/widgets/layouts.h"

namespace spikehelm::ui {
namespace {

enum Way { kListed, kFile, kAddress };
constexpr int kFolderColumn = 4;
constexpr int kRefreshMs = 1000;

QLabel* makeHint(const QString& words) {
  QLabel* label = makeWords("Hint");
  setWords(label, words, theme().muted);
  return label;
}

class AttachDialog : public QDialog {
 public:
  AttachDialog(QWidget* parent, EngineFinder find, std::function<void(const AttachRequest&)> attach)
      : QDialog(parent), find_(std::move(find)) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle("Attach to a running engine");
    nameWidget(this, "Attach to an engine");
    nameWidget(ways_, "Ways to attach");
    ways_->setDocumentMode(true);
    ways_->tabBar()->setDrawBase(false);
    ways_->tabBar()->setAccessibleName("Ways to attach");
    ways_->addTab(makeListPage(), "On this &machine");
    ways_->addTab(makeFilePage(), "&Connection file");
    ways_->addTab(makeAddressPage(), "Host &and port");

    auto* column = new QVBoxLayout(this);
    column->addWidget(ways_);
    column->addWidget(makeDialogButtons(this, attach_));
    resize(760, 340);
    lightenFields(*this);

    connect(this, &QDialog::accepted, this, [this, attach = std::move(attach)] { attach(request()); });
    connect(engines_, &QTreeWidget::itemDoubleClicked, this, &QDialog::accept);
    connect(engines_, &QTreeWidget::currentItemChanged, this, &AttachDialog::showState);
    connect(ways_, &QTabWidget::currentChanged, this, &AttachDialog::showState);
    connect(port_, &QSpinBox::valueChanged, this, &AttachDialog::showState);
    for (QLineEdit* field : {file_, host_, token_})
      connect(field, &QLineEdit::textChanged, this, &AttachDialog::showState);
    connect(&refresh_, &QTimer::timeout, this, &AttachDialog::refreshList);
    refresh_.start(kRefreshMs);
    refreshList();
    showState();
    engines_->setFocus();
  }

 private:
  QWidget* makeListPage() {
    nameWidget(engines_, "Running engines");
    engines_->setHeaderLabels({"Model", "Neurons", "Ranks", "Started", "Run folder"});
    engines_->setRootIsDecorated(false);
    engines_->setStyleSheet("QTreeView::item { padding: 3px 14px 3px 0px; }");
    engines_->setTextElideMode(Qt::ElideMiddle);
    engines_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    engines_->header()->setSectionResizeMode(kFolderColumn, QHeaderView::Stretch);
    return widgetWith(makeColumn({{engines_, 1}, list_words_}, -1, {0, 10, 0, 0}));
  }

  QWidget* makeFilePage() {
    auto* form = new QFormLayout;
    form->setContentsMargins(0, 10, 0, 0);
    addPathField(form, "&File", file_, "Connection files (*.json);;All files (*)",
                 "A connection.json, a copy of one, or its run folder.");
    form->addRow(makeHint("An engine started with --listen writes connection.json in its run folder."));
    return widgetWith(form);
  }

  QWidget* makeAddressPage() {
    auto* form = new QFormLayout;
    form->setContentsMargins(0, 10, 0, 0);
    port_->setRange(0, UINT16_MAX);
    port_->setButtonSymbols(QAbstractSpinBox::NoButtons);
    token_->setEchoMode(QLineEdit::Password);
    addField(form, "&Host", host_, "A name or an address. For an SSH tunnel, it is this machine.");
    addField(form, "&Port", port_, "The engine's port, or the near end of a tunnel to it.");
    addField(form, "To&ken", token_, "From the engine's connection.json. The window does not store it.");
    form->addRow(
        makeHint("The port and the token are in the engine’s connection.json. An engine listens on its own "
                 "machine only, so reach another through a tunnel: ssh -L PORT:127.0.0.1:PORT HOST"));
    return widgetWith(form);
  }

  void refreshList() {
    std::vector<FoundEngine> found;
    try {
      found = find_();
      setWords(list_words_,
               found.empty()
                   ? "None of your engines is listening. Start one with: spikehelm run MODEL --listen"
                   : "Closing the window leaves an attached engine running.",
               theme().muted);
    } catch (const std::exception& error) {
      setWords(list_words_, "The engines cannot be listed: " + text(error.what()), theme().problem);
    }
    QStringList folders;
    for (const FoundEngine& engine : found) folders << engine.folder;
    if (std::exchange(listed_, folders) == folders) return;

    const QString chosen =
        engines_->currentItem() != nullptr ? engines_->currentItem()->text(kFolderColumn) : "";
    engines_->clear();
    for (const FoundEngine& engine : found) {
      auto* row = new QTreeWidgetItem(
          engines_, {engine.model.left(40), text(format_count(engine.neurons)), QString::number(engine.ranks),
                     engine.started.toString("yyyy-MM-dd HH:mm"), engine.folder});
      row->setToolTip(kFolderColumn, asTooltip(engine.folder));
      if (engines_->currentItem() == nullptr || engine.folder == chosen) engines_->setCurrentItem(row);
    }
    showState();
  }

  AttachRequest request() const {
    if (ways_->currentIndex() == kFile) return {.path = absolutePath(file_->text())};
    if (ways_->currentIndex() == kAddress) {
      return {.host = host_->text().trimmed(),
              .token = token_->text().trimmed(),
              .port = static_cast<quint16>(port_->value())};
    }
    const QTreeWidgetItem* row = engines_->currentItem();
    return {.path = row != nullptr ? row->text(kFolderColumn) : QString()};
  }

  void showState() {
    const AttachRequest asked = request();
    attach_->setEnabled(!asked.path.isEmpty() ||
                        (!asked.host.isEmpty() && !asked.token.isEmpty() && asked.port != 0));
  }

  EngineFinder find_;
  QTabWidget* ways_ = new QTabWidget;
  QTreeWidget* engines_ = new QTreeWidget;
  QLabel* list_words_ = makeWords("Engines found");
  QLineEdit *file_ = new QLineEdit, *host_ = new QLineEdit("127.0.0.1"), *token_ = new QLineEdit;
  QSpinBox* port_ = new QSpinBox;
  QPushButton* attach_ = new QPushButton("Attach");
  QStringList listed_;
  QTimer refresh_;
};

}  // namespace

void askForEngine(QWidget& window, EngineFinder find, std::function<void(const AttachRequest&)> attach) {
  (new AttachDialog(&window, std::move(find), std::move(attach)))->open();
}

}  // namespace spikehelm::ui
