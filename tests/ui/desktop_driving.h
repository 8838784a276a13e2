// The whole program as a person has it, with settings, a registry and run folders of the test's own.
#pragma once

#include <QApplication>
#include <QDir>
#include <QLabel>
#include <QLineEdit>
#include <QMenuBar>
#include <QSpinBox>
#include <QTemporaryDir>

#include "app/view/desktop.h"
#include "app/view/viewer.h"
#include "tests/ui/driving.h"
#include "ui/store/preferences.h"

namespace spikehelm::test {

inline void require(bool holds, const QString& what) {
  if (!holds) throw std::runtime_error("this did not happen: " + what.toStdString());
}

inline void await(const QString& what, const std::function<bool()>& done) {
  require(QTest::qWaitFor(done, kPatienceMs), what);
}

// The one on show with this name.
template <class Widget = QWidget>
Widget& part(const QWidget& parent, const QString& name) {
  Widget* found = nullptr;
  await(name + " appears", [&] {
    for (QWidget* each : parent.findChildren<QWidget*>(name)) {
      if (found == nullptr && each->isVisible()) found = dynamic_cast<Widget*>(each);
    }
    return found != nullptr;
  });
  return *found;
}

inline void press(const QWidget& parent, const QString& name) {
  QTest::mouseClick(&part<QAbstractButton>(parent, name), Qt::LeftButton);
}

inline QString words(const QWidget& parent, const QString& name) {
  return parent.findChild<QLabel*>(name)->text();
}

// Replaces what a field holds.
inline void type(const QWidget& parent, const QString& name, const QString& text) {
  QWidget& field = part(parent, name);
  QTest::keyClick(&field, Qt::Key_A, Qt::ControlModifier);
  QTest::keyClick(&field, Qt::Key_Delete);
  QTest::keyClicks(&field, text);
}

// Clicks through an open menu and its submenus, by parts of the items' texts.
inline void pick(QMenu* menu, const QStringList& path) {
  for (const QString& title : path) {
    await("a menu with " + title + " opens", [&] { return menu != nullptr && menu->isVisible(); });
    const QList<QAction*> items = menu->actions();
    const auto item = std::find_if(items.begin(), items.end(),
                                   [&](QAction* each) { return each->text().remove('&').contains(title); });
    require(item != items.end(), "the menu offers " + title);
    QMenu* const next = (*item)->menu();
    QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(*item).center());
    menu = next;
  }
}

inline void pickFromFileMenu(ui::MainWindow& window, const QStringList& path) {
  require(QTest::qWaitForWindowExposed(&window, kPatienceMs), "the window appears");
  QTest::mouseClick(window.menuBar(), Qt::LeftButton, {},
                    window.menuBar()->actionGeometry(window.fileMenu()->menuAction()).center());
  pick(window.fileMenu(), path);
}

inline void answerFileDialog(QWidget& dialog, const QString& path) {
  auto& name = part<QLineEdit>(dialog, "fileNameEdit");
  name.setText(path);
  QTest::keyClick(&name, Qt::Key_Return);
}

struct OwnDesktop {
  OwnDesktop() {
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    QApplication::setQuitOnLastWindowClosed(false);
    qputenv("SPIKEHELM_REGISTRY", path("engines").toUtf8());
    ui::keepPreferencesIn(path("settings.ini"));
    desktop.addViewer()->window().resize(1280, 720);
    window().show();
  }
  ~OwnDesktop() { ui::keepPreferencesIn({}); }

  QString path(const QString& name) const { return folder.filePath(name); }

  // The newest.
  view::Viewer& viewer() const { return *desktop.viewers().back(); }
  ui::MainWindow& window() const { return viewer().window(); }
  ui::Session& session() const { return viewer().session(); }

  void awaitFrames() const {
    await("frames arrive", [&] {
      viewer().throwIfFailed();
      return session().latestMs() > 0;
    });
    session().publish();
  }

  // Whether any process was given a path in this test's folder, as ranks, mpirun and the relay are.
  bool hasProcesses() const {
    const QStringList ids = QDir("/proc").entryList({"[0-9]*"}, QDir::Dirs);
    return std::any_of(ids.begin(), ids.end(), [&](const QString& id) {
      QFile arguments("/proc/" + id + "/cmdline");
      return arguments.open(QIODevice::ReadOnly) && arguments.readAll().contains(folder.path().toUtf8());
    });
  }

  QTemporaryDir folder;
  view::Desktop desktop{QString(program("spikehelm").c_str())};
};

}  // namespace spikehelm::test
