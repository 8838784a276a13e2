// The workspaces of a watched program, on the synthetic data of 1,024 ranks.
#include <QLabel>
#include <QTreeWidget>

#include "tests/ui/driving.h"
#include "tests/watch/synthetic.h"

using namespace spikehelm;
using namespace spikehelm::test;
using namespace spikehelm::ui;

class ProgramPanelsTest : public QObject {
  Q_OBJECT

  Session session_;
  MainWindow window_{session_};

  void show(const char* workspace) {
    window_.selectWorkspace(workspace);
    QCoreApplication::processEvents();
    session_.refreshViews();
    session_.publish();
  }

  QString diagnosis() { return window_.findChild<QLabel*>("Diagnosis")->text(); }

 private slots:
  void initTestCase() {
    SyntheticProgram program(1024);
    const std::vector<Frame> frames = runLargeProgram(program, 30);
    window_.resize(1280, 720);
    window_.show();
    session_.begin(program.collector.run());
    session_.setLink(LinkState::live);
    for (const Frame& frame : frames) session_.add(std::make_shared<Frame>(frame));
    session_.publish();
  }

  void aSelectedSpanGetsItsOwnDiagnosis() {
    show("load");
    QCOMPARE(window_.findChild<QComboBox*>("Order of ranks")->currentText(), "Costliest first");
    auto focus = session_.focus();
    // Rank 777 has twice the work after 15 steps of 25 ms. Before that, the fourth node is the slowest.
    focus.zoom = TimeRange{500, 900};
    session_.setFocus(focus);
    session_.publish();
    QTRY_VERIFY2(diagnosis().contains("Rank 777 holds the others up"), qPrintable(diagnosis()));
    focus.zoom = TimeRange{0, 300};
    session_.setFocus(focus);
    session_.publish();
    QTRY_VERIFY(!diagnosis().contains("777"));
    QCOMPARE(diagnosis().section("Rank ", 1).section(' ', 0, 0).toInt() / 64, 3);
  }

  void theCallThatRanksWaitInComesFirst() {
    show("calls");
    const auto* sites = window_.findChild<QTreeWidget*>("Call sites");
    QTRY_VERIFY(sites->topLevelItemCount() > 1);
    QCOMPARE(sites->topLevelItem(0)->text(0), "MPI_Allreduce");
  }
};

QTEST_MAIN(ProgramPanelsTest)
#include "program_panels_test.moc"
