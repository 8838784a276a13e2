// Works the window as a person does, and reads it.
#pragma once

#include <QtTest/qtest.h>
#include <QAbstractButton>
#include <QAbstractItemView>
#include <QComboBox>

#include "tests/support/paths.h"
#include "tests/ui/made_run.h"
#include "ui/shell/main_window.h"
#include "ui/store/session.h"
#include "ui/widgets/panel.h"

namespace spikehelm::test {

constexpr int kPatienceMs = 120'000;

inline std::vector<std::string> engineCommand(const std::string& ranks) {
  return {program("spikehelm"), "run",  "cortex",      "--scale", "0.25",       "--ranks", ranks,
          "--threads",          "1",    "--placement", "area",    "--exchange", "p2p",     "--listen",
          "--record",           "none", "--backend",   "cpu"};
}

inline void click(QWidget& window, const char* name) {
  QTest::mouseClick(window.findChild<QAbstractButton*>(name), Qt::LeftButton);
}

// Opens the list and picks from it, as a person does.
inline void choose(QWidget& window, const char* name, const QString& argument) {
  auto* box = window.findChild<QComboBox*>(name);
  box->showPopup();
  box->view()->setCurrentIndex(box->model()->index(box->findData(argument), 0));
  QTest::keyClick(box->view(), Qt::Key_Return);
}

inline QString chosen(QWidget& window, const char* name) {
  return window.findChild<QComboBox*>(name)->currentData().toString();
}

inline QString line(QWidget& window, const char* name) {
  return dynamic_cast<ui::TextLine&>(*window.findChild<QWidget*>(name)).text();
}

// A window on made frames, and the commands that it emits.
struct MadeWindow {
  explicit MadeWindow(RunInfo made = madeRun(4, 4)) : run(std::move(made)) {
    QObject::connect(&session, &ui::Session::commandRequested,
                     [this](const std::string& command) { sent << QString::fromStdString(command); });
    window.show();
    session.begin(run);
    session.setLink(ui::LinkState::live);
    show(madeFrame(run, 0, 1000, [](uint64_t, size_t population) { return population == 0; }));
  }

  void show(const std::shared_ptr<Frame>& frame) {
    session.add(frame);
    session.publish();
  }

  RunInfo run;
  ui::Session session;
  ui::MainWindow window{session};
  QStringList sent;
};

}  // namespace spikehelm::test
