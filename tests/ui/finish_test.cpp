// Saved figures, docks, themes, shortcuts and accessible names.
#include <QDockWidget>
#include <QFileDialog>
#include <QLineEdit>
#include <QMenu>
#include <QMessageBox>
#include <QRandomGenerator>
#include <QShortcut>
#include <QTemporaryDir>
#include <QTreeWidget>
#include <QXmlStreamReader>

#include "engine/base/error.h"
#include "tests/ui/driving.h"
#include "ui/plot/cropping.h"
#include "ui/plot/plot.h"
#include "ui/store/preferences.h"
#include "ui/widgets/docks.h"
#include "ui/widgets/figure.h"
#include "ui/widgets/saving.h"
#include "ui/widgets/workspace.h"

using namespace spikehelm;
using namespace spikehelm::ui;
using test::MadeWindow;

namespace {

QByteArray contentsOf(const QString& path) {
  QFile file(path);
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

QWidget& figureIn(MadeWindow& made, const QString& id) {
  for (QWidget* figure : figuresIn(made.window)) {
    if (figureId(*figure) == id) return *figure;
  }
  throw std::runtime_error("no figure " + id.toStdString());
}

void turnTo(MadeWindow& made, const std::string& workspace) {
  made.window.selectWorkspace(workspace);
  QCoreApplication::processEvents();
}

void trigger(QWidget& window, const char* name) { window.findChild<QAction*>(name)->trigger(); }

QList<QRect> placesOf(const DockArea& area) {
  QList<QRect> places;
  for (const QDockWidget* dock : area.docks()) places << (dock->isVisible() ? dock->geometry() : QRect());
  return places;
}

double luminance(const QColor& color) {
  const auto linear = [](double c) { return c <= 0.04045 ? c / 12.92 : std::pow((c + 0.055) / 1.055, 2.4); };
  return 0.2126 * linear(color.redF()) + 0.7152 * linear(color.greenF()) + 0.0722 * linear(color.blueF());
}

}  // namespace

class FinishTest : public QObject {
  Q_OBJECT

  QTemporaryDir folder_;

  QByteArray saved(QWidget& figure, const QString& name) {
    saveFigure(figure, folder_.filePath(name).toStdString());
    return contentsOf(folder_.filePath(name));
  }

 private slots:
  void init() {
    keepPreferencesIn({});
    applyTheme();
  }

  void csvKeepsTextAsText() {
    const Table table{
        {"Name", "Value"},
        {{"=1+1", -2.5}, {" @x", NAN}, {"a,\"b\"\nc", QVariant()}, {"46", qulonglong{1} << 60}}};
    QCOMPARE(
        toCsv(table),
        "\"Name\",\"Value\"\n\"'=1+1\",-2.5\n\"' @x\",\n\"a,\"\"b\"\"\nc\",\n\"46\",1152921504606846976\n");
    QCOMPARE(toCsv(joined({{"one", {{"t", "a"}, {{1, 2}}}}, {"two", {{"b", "t"}, {{3, 4}}}}})),
             "\"View\",\"t\",\"a\",\"b\"\n\"one\",1,2,\n\"two\",4,,3\n");
  }

  void croppedLinesStayInside() {
    QRandomGenerator random(8);
    const QRectF area(10, 20, 50, 30), around = area.adjusted(-1e-6, -1e-6, 1e-6, 1e-6);
    for (int i = 0; i < 2000; ++i) {
      const QLineF line(random.bounded(80), random.bounded(80), random.bounded(80), random.bounded(80));
      const std::optional<QLineF> inside = cropped(line, area);
      if (area.contains(line.center())) QVERIFY(inside);
      if (inside) QVERIFY(around.contains(inside->p1()) && around.contains(inside->p2()));
    }
  }

  void aFigureHasItsNumbersAndItsNames() {
    RunInfo run = test::madeRun(4, 4);
    run.areas[0].name = "=<a&b>";
    MadeWindow made(run);
    turnTo(made, "overview");
    QWidget& rates = figureIn(made, "overview/firing-rates");
    // One spike in every step of 0.1 ms, among 100 neurons.
    const QByteArrayList lines = saved(rates, "rates.csv").split('\n');
    QCOMPARE(lines[0], "\"Area\",\"Model time from (ms)\",\"Model time to (ms)\",\"Firing rate (spikes/s)\"");
    QVERIFY2(lines[1].startsWith("\"'=<a&b>\",0,") && lines[1].endsWith(",100"), lines[1]);

    QXmlStreamReader svg(saved(rates, "rates.svg"));
    QStringList words;
    while (!svg.atEnd()) {
      if (svg.readNext() == QXmlStreamReader::Characters) words << svg.text().toString().trimmed();
    }
    QVERIFY2(!svg.hasError(), qPrintable(svg.errorString()));
    for (const char* wanted : {"Activity over time", "=<a&b>", "Model time (ms)"})
      QVERIFY2(words.contains(wanted), wanted);
    const QByteArray pdf = saved(rates, "rates.pdf");
    QVERIFY(pdf.startsWith("%PDF") && pdf.contains("/Font"));
    QCOMPARE(QImage::fromData(saved(rates, "rates.PNG")).size(), 2 * frameOf(rates).size());
    QVERIFY_THROWS_EXCEPTION(InputError, saved(rates, "rates.gif"));
    QVERIFY_THROWS_EXCEPTION(InputError, saved(figureIn(made, "overview/cortex"), "cortex.svg"));
  }

  void everyFigureSaves() {
    MadeWindow made;
    QStringList names;
    for (QWidget* figure : figuresIn(made.window)) {
      names << figureId(*figure);
      turnTo(made, figureGroup(*figure).toStdString());
      reveal(*figure);
      if (!figure->isVisible()) continue;
      const QByteArray name = names.last().toUtf8();
      QVERIFY2(!QImage::fromData(saved(*figure, "any.png")).isNull(), name);
      if (!is3d(*figure)) QVERIFY2(saved(*figure, "any.svg").endsWith("</svg>\n"), name);
      const Table table = tableOf(*figure);
      for (const QVariantList& row : table.rows) QVERIFY2(row.size() == table.columns.size(), name);
    }
    QCOMPARE(names.removeDuplicates(), 0);
    for (QWidget* part : made.window.findChildren<QWidget*>()) {
      if (dynamic_cast<Panel*>(part) != nullptr)
        QVERIFY2(!figureName(*part).isEmpty(), qPrintable(part->accessibleName()));
    }
  }

  void thePanelsMenuSavesOrSaysWhyNot() {
    MadeWindow made;
    turnTo(made, "memory");
    QMenu* menu = frameOf(figureIn(made, "memory/ranks"))
                      .findChild<QAbstractButton*>("Figure menu")
                      ->findChild<QMenu*>();
    const auto saveAs = [&](const QString& name) {
      emit menu->aboutToShow();
      menu->actions().at(static_cast<int>(FigureFormat::csv))->trigger();
      QFileDialog* dialog = made.window.findChildren<QFileDialog*>().last();
      dialog->findChild<QLineEdit*>("fileNameEdit")->setText(folder_.filePath(name));
      static_cast<QDialog*>(dialog)->accept();
    };
    saveAs("ranks");
    QCOMPARE(contentsOf(folder_.filePath("ranks.csv")).count('\n'), 5);
    saveAs("ranks.doc");
    QVERIFY(made.window.findChild<QMessageBox*>()->text().contains("must end in .png"));
  }

  void theLayoutIsRememberedAndReset() {
    keepPreferencesIn(folder_.filePath("window.ini"));
    QList<QRect> usual, changed;
    {
      MadeWindow made;
      turnTo(made, "memory");
      DockArea& area = *DockArea::in(made.window.workspace());
      usual = placesOf(area);
      area.docks()[1]->toggleViewAction()->trigger();
      QTRY_VERIFY(area.docks()[0]->width() == area.width());
      changed = placesOf(area);
      made.window.close();
    }
    MadeWindow again;
    turnTo(again, "memory");
    DockArea& area = *DockArea::in(again.window.workspace());
    QTRY_COMPARE(placesOf(area), changed);
    area.docks()[0]->setFloating(true);
    turnTo(again, "load");
    QVERIFY(!area.docks()[0]->isVisible());
    turnTo(again, "memory");
    QVERIFY(area.docks()[0]->isVisible());
    trigger(again.window, "Reset layout");
    QTRY_COMPARE(placesOf(area), usual);

    writePreference("layout/memory/ranks", QByteArray("damaged"));
    MadeWindow damaged;
    turnTo(damaged, "memory");
    QTRY_COMPARE(placesOf(*DockArea::in(damaged.window.workspace())), usual);
  }

  void preferencesOfFormat1StillOpen() {
    const QString copy = folder_.filePath("format-1.ini");
    QVERIFY(QFile::copy(qEnvironmentVariable("SPIKEHELM_SOURCE") + "/tests/fixtures/window-1.ini", copy));
    keepPreferencesIn(copy);
    QCOMPARE(readPreference("recent").toStringList(), (QStringList{"runs/first", "models/a, b.toml"}));
    MadeWindow made;
    turnTo(made, "memory");
    const DockArea& area = *DockArea::in(made.window.workspace());
    QTRY_VERIFY(area.docks()[0]->isVisible() && !area.docks()[1]->isVisible());
  }

  void aPanelIsDraggedByItsTitle() {
    MadeWindow made;
    turnTo(made, "memory");
    QVERIFY(QTest::qWaitForWindowExposed(&made.window));
    QDockWidget* dock = DockArea::in(made.window.workspace())->docks()[1];
    const QPoint title = dock->mapTo(&made.window, QPoint(60, 14));
    QTest::mousePress(made.window.windowHandle(), Qt::LeftButton, {}, title);
    QTest::mouseMove(made.window.windowHandle(), title + QPoint(-60, 60));
    QVERIFY(dock->isFloating());
    QTest::mouseRelease(made.window.windowHandle(), Qt::LeftButton, {}, title + QPoint(-60, 60));
  }

  void switchingTheThemeEqualsStartingWithIt() {
    const auto picture = [](MadeWindow& made, const char* workspace) {
      turnTo(made, workspace);
      trigger(made.window,
              "Reset layout");  // a split can be a pixel off, by the sizes that it has been through
      QCoreApplication::processEvents();
      made.session.publish();
      if (QWidget* focused = made.window.focusWidget()) focused->clearFocus();
      return made.window.workspace().grab().toImage();
    };
    MadeWindow switched;
    const QImage dark = picture(switched, "load");
    trigger(switched.window, "Light theme");
    QCOMPARE(look(), Look::light);
    QVERIFY(picture(switched, "load") != dark);
    MadeWindow fresh;
    for (const char* workspace : {"overview", "load", "memory", "collectives"})
      QTRY_VERIFY2(picture(switched, workspace) == picture(fresh, workspace), workspace);
  }

  void colorsReadWithoutColorVision() {
    for (const Look each : {Look::dark, Look::light}) {
      applyTheme(each);
      const Theme& colors = theme();
      for (const QColor& ink :
           {colors.text, colors.muted, colors.accent, colors.good, colors.warning, colors.problem}) {
        for (const QColor& paper : {colors.window, colors.panel, colors.well}) {
          const double ratio = (luminance(ink) + 0.05) / (luminance(paper) + 0.05);
          QVERIFY2(std::max(ratio, 1 / ratio) >= 4.5, qPrintable(ink.name() + " on " + paper.name()));
        }
      }
    }
    for (const ColorMap map : {ColorMap::inferno, ColorMap::viridis, ColorMap::ice}) {
      for (int i = 0; i < 20; ++i)
        QVERIFY(luminance(colorAt(map, i / 20.0)) < luminance(colorAt(map, (i + 1) / 20.0)));
    }
  }

  void everyControlHasAName() {
    MadeWindow made;
    QStringList nameless;
    int controls = 0;
    for (QWidget* part : made.window.findChildren<QWidget*>()) {
      const bool is_control =
          std::ranges::any_of(std::array{"QAbstractButton", "QComboBox", "QAbstractSlider",
                                         "QAbstractSpinBox", "QLineEdit", "QAbstractItemView"},
                              [&](const char* kind) { return part->inherits(kind); });
      bool is_qts_own = part->objectName().startsWith("qt_");
      for (const QWidget* above = part->parentWidget(); above != nullptr; above = above->parentWidget()) {
        for (const char* kind : {"QComboBox", "QAbstractSpinBox", "QTabBar", "QAbstractScrollArea"})
          is_qts_own = is_qts_own || above->inherits(kind);
      }
      if (is_qts_own || !(is_control || part->hasMouseTracking()) || part->inherits("QMenu")) continue;
      if (part->property("answer").toBool()) continue;  // a lesson gives these their words
      ++controls;
      const auto* button = qobject_cast<QAbstractButton*>(part);
      if (part->accessibleName().isEmpty() && (button == nullptr || button->text().size() < 2))
        nameless << QString("%1 '%2' in '%3'")
                        .arg(part->metaObject()->className(), part->objectName(), figureGroup(*part));
    }
    QVERIFY2(nameless.isEmpty(), qPrintable(nameless.join('\n')));
    QVERIFY(controls > 80);
  }

  void helpListsEveryShortcut() {
    MadeWindow made;
    trigger(made.window, "Keyboard shortcuts");
    const auto* list = made.window.findChild<QTreeWidget*>("Shortcuts");
    QStringList listed;
    for (int row = 0; row < list->topLevelItemCount(); ++row)
      listed << list->topLevelItem(row)->text(1).split(", ");
    for (const QShortcut* shortcut : made.window.findChildren<QShortcut*>())
      QVERIFY2(listed.contains(shortcut->key().toString()), qPrintable(shortcut->key().toString()));
    for (const char* keys : {"Ctrl+P", "Ctrl+Q", "F11"}) QVERIFY2(listed.contains(keys), keys);
  }

  void panelsFitTheSmallestWindow() {
    MadeWindow made;
    made.window.resize(MainWindow::kLeastSize);
    QTRY_VERIFY(made.window.width() == MainWindow::kLeastSize.width() &&
                made.window.findChild<QWidget*>("Stop")->isVisible());
    for (const std::string& name : MainWindow::workspaceNames()) {
      turnTo(made, name);
      const DockArea* area = DockArea::in(made.window.workspace());
      if (area == nullptr) continue;
      for (const QDockWidget* dock : area->docks())
        QTRY_VERIFY2(area->rect().contains(dock->geometry()), qPrintable(dock->objectName()));
    }
  }
};

QTEST_MAIN(FinishTest)
#include "finish_test.moc"
