#pragma once

#include <QMainWindow>
#include <string>
#include <vector>

class QComboBox;
class QLabel;
class QMenu;
class QPushButton;
class QStackedWidget;
class QTabBar;

namespace spikehelm::ui {

class Session;
class TextLine;
class Workspace;

// The frame around the workspaces: controls, the model's description, notices and the status bar.
class MainWindow : public QMainWindow {
  Q_OBJECT

 public:
  static constexpr QSize kLeastSize{1000, 660};

  explicit MainWindow(Session& session);

  static std::vector<std::string> workspaceNames();
  void selectWorkspace(const std::string& name);  // unless the run lacks its columns
  Workspace& workspace() const;                   // the one on show

  QMenu* fileMenu() const { return file_menu_; }
  void addToWaitingPage(QWidget* controls);  // below the words that stand in for the first frame
  void addBesideNotice(QWidget* button);

  // Gives the present workspace the whole window, until Esc or a change of workspace.
  void setPresenting(bool presenting);

 signals:
  void closed();

 protected:
  void closeEvent(QCloseEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  QWidget* makeWaitingPage();
  QWidget* makeRunPage();
  QComboBox* makeSpanChoice();
  QPushButton* makeReleaseButton();
  QPushButton* makeNotesButton();
  void addMenus();
  void addWorkspaces();
  void selectTab(int index);
  void showRun();
  void showState();

  Session& session_;
  QStackedWidget *pages_, *workspaces_;
  QMenu* file_menu_ = nullptr;
  QToolBar* steering_;
  QWidget *about_row_, *news_row_;
  QTabBar* tabs_;
  QComboBox* span_;
  QPushButton *release_, *notes_;
  QLabel* waiting_words_;
  TextLine *model_, *description_, *size_, *notice_;
  bool presenting_ = false;
};

}  // namespace spikehelm::ui
