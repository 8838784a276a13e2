#include "ui/shell/start/form_parts.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

#include "ui/shell/start/run_request.h"
#include "ui/widgets/layouts.h"

namespace spikehelm::ui {

void addField(QFormLayout* form, const QString& label, QWidget* field, const QString& help) {
  nameWidget(field, label, help);
  form->addRow(label, field);
}

QWidget* addPathField(QFormLayout* form, const QString& label, QLineEdit* field, const QString& filter,
                      const QString& help) {
  nameWidget(field, label, help);
  auto* browse = new QPushButton("Browse…");
  browse->setAutoDefault(false);
  nameWidget(browse, "Browse for the " + label.toLower());
  QObject::connect(browse, &QPushButton::clicked, field, [field, filter] {
    choosePath(field->window(), field->accessibleName(), filter, absolutePath(field->text()),
               [field](const QString& path) {
                 field->setText(path);
                 field->setModified(true);
               });
  });
  QWidget* row = widgetWith(makeRow({{field, 1}, browse}));
  auto* title = new QLabel(label);
  title->setBuddy(field);
  form->addRow(title, row);
  return row;
}

QWidget* makeDialogButtons(QDialog* dialog, QPushButton* accept) {
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  buttons->addButton(accept, QDialogButtonBox::AcceptRole);
  accept->setDefault(true);
  nameWidget(accept, accept->text());
  QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  return buttons;
}

void choosePath(QWidget* parent, const QString& title, const QString& filter, const QString& start,
                const std::function<void(const QString&)>& chosen) {
  auto* dialog = new QFileDialog(parent, title, start, filter);
  dialog->setObjectName("Choose a path");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setFileMode(filter.isEmpty() ? QFileDialog::Directory : QFileDialog::ExistingFile);
  dialog->setOption(QFileDialog::ShowDirsOnly, filter.isEmpty());
  // Queued, so that the dialog has gone before a new window opens.
  QObject::connect(dialog, &QFileDialog::fileSelected, parent, chosen, Qt::QueuedConnection);
  dialog->open();
}

void lightenFields(const QWidget& dialog) {
  if (look() != Look::dark) return;
  for (QWidget* part : dialog.findChildren<QWidget*>()) {
    QPalette palette = part->palette();
    palette.setColor(QPalette::Base, theme().control);
    part->setPalette(palette);
  }
}

QLabel* makeWords(const QString& name) {
  auto* label = new QLabel;
  label->setObjectName(name);
  label->setAccessibleDescription(name);  // a label's accessible name is its text
  label->setTextFormat(Qt::PlainText);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  label->setWordWrap(true);
  label->setAlignment(Qt::AlignLeft | Qt::AlignTop);
  return label;
}

void setWords(QLabel* label, const QString& words, const QColor& color) {
  label->setText(words);
  label->setStyleSheet("QLabel { color: " + color.name() + "; }");
}

}  // namespace spikehelm::ui
