// Works tabs, lists, sliders and the connectivity matrix with the mouse alone.
#pragma once

#include <QSignalSpy>
#include <QSlider>
#include <QStyleOptionSlider>
#include <QTabBar>

#include "tests/ui/desktop_driving.h"
#include "ui/workspaces/experiment/matrix_view.h"
#include "ui/workspaces/experiment/value_slider.h"

namespace spikehelm::test {

inline void clickTab(QWidget& window, const QString& bar, const QString& title) {
  auto& tabs = part<QTabBar>(window, bar);
  for (int i = 0; i < tabs.count(); ++i) {
    if (tabs.tabText(i) == title) QTest::mouseClick(&tabs, Qt::LeftButton, {}, tabs.tabRect(i).center());
  }
  require(tabs.tabText(tabs.currentIndex()) == title, "the tab " + title + " opens");
}

// Picks the first item that starts with those words.
inline void clickItem(QWidget& window, const QString& name, const QString& start) {
  auto& box = part<QComboBox>(window, name);
  const int item = box.findText(start, Qt::MatchStartsWith | Qt::MatchCaseSensitive);
  require(item >= 0, name + " offers " + start);
  const QSignalSpy picks(&box, &QComboBox::activated);
  // A list ignores a click that comes too soon after it opened, and a late change of focus closes it.
  await(start + " is picked in " + name, [&] {
    if (!box.view()->isVisible()) QTest::mouseClick(&box, Qt::LeftButton);
    if (!box.view()->isVisible()) return false;
    const QModelIndex index = box.model()->index(item, 0);
    box.view()->scrollTo(index);
    QTest::mouseClick(box.view()->viewport(), Qt::LeftButton, {}, box.view()->visualRect(index).center());
    return !picks.isEmpty() && picks.last()[0] == item;
  });
}

// The mouse passes through every pixel on its way.
inline void drag(QWidget& widget, QPoint from, QPoint by) {
  QTest::mousePress(&widget, Qt::LeftButton, {}, from);
  const int steps = by.manhattanLength();
  for (int step = 1; step <= steps; ++step) QTest::mouseMove(&widget, from + by * step / steps);
  QTest::mouseRelease(&widget, Qt::LeftButton, {}, from + by);
}

inline void dragSlider(QWidget& window, const QString& name, int position) {
  auto& slider = part<QSlider>(window, name);
  const auto handleAt = [&](int place) {
    QStyleOptionSlider option;
    option.initFrom(&slider);
    option.orientation = Qt::Horizontal;
    option.maximum = slider.maximum();
    option.sliderPosition = option.sliderValue = place;
    return slider.style()
        ->subControlRect(QStyle::CC_Slider, &option, QStyle::SC_SliderHandle, &slider)
        .center();
  };
  drag(slider, handleAt(slider.value()), handleAt(position) - handleAt(slider.value()));
}

inline void dragFactor(QWidget& window, const QString& name, double factor) {
  dragSlider(window, name, qRound(factor / ui::experiment::kFactorRange.step));
}

// An empty source or target stands for the names of the rows or the columns. A positive `rise` strengthens.
inline void dragInMatrix(QWidget& window, const QString& source, const QString& target, int rise) {
  auto& view = part<ui::experiment::MatrixView>(window, "Connectivity");
  const auto row = static_cast<int>(view.matrix().targets.names.indexOf(target));
  const auto column = static_cast<int>(view.matrix().sources.names.indexOf(source));
  require((row >= 0 || target.isEmpty()) && (column >= 0 || source.isEmpty()), "the matrix has that cell");
  drag(view, view.boxAt(row, column).center().toPoint(), {0, -rise});
}

// Only if SPIKEHELM_PICTURES names a folder, as scripts/screenshots has it for the tutorials.
inline void takePicture(QWidget& window, const QString& name) {
  const QString folder = qEnvironmentVariable("SPIKEHELM_PICTURES");
  if (folder.isEmpty()) return;
  for (QWidget* each : window.findChildren<QWidget*>()) {
    QEvent leave(QEvent::Leave);  // ends a read-out under the mouse
    QCoreApplication::sendEvent(each, &leave);
  }
  QTest::qWait(300);
  require(window.grab().save(folder + '/' + name + ".png"), "the picture is saved");
}

}  // namespace spikehelm::test
