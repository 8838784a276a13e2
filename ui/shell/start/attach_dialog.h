#pragma once

#include <QDateTime>
#include <QDialog>
#include <QTimer>
#include <functional>
#include <vector>

class QLabel;
class QLineEdit;
class QSpinBox;
class QTabWidget;
class QTreeWidget;

namespace spikehelm::ui {

struct FoundEngine {
  QString model;
  quint64 neurons = 0;
  uint ranks = 0;
  QDateTime started;
  QString folder;
};

struct AttachRequest {
  QString path;  // a run folder or a connection file; empty if the address is given
  QString host, token;
  quint16 port = 0;
};

class AttachDialog : public QDialog {
 public:
  using Finder = std::function<std::vector<FoundEngine>()>;  // may throw

  AttachDialog(Finder find, QWidget* parent);

  AttachRequest request() const;

 private:
  QWidget* makeListPage();
  QWidget* makeFilePage();
  QWidget* makeAddressPage();
  void refreshList();
  void showState();

  Finder find_;
  QTabWidget* ways_;
  QTreeWidget* engines_;
  QLabel* list_words_;
  QLineEdit *file_, *host_, *token_;
  QSpinBox* port_;
  QPushButton* attach_ = nullptr;
  QStringList listed_;
  QTimer refresh_;
};

}  // namespace spikehelm::ui
