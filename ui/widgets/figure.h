// A figure is a named part of the window that can be saved. Every Panel is one, and its workspace is its
// group.
#pragma once

#include <QWidget>
#include <functional>

#include "ui/plot/table.h"

namespace spikehelm::ui {

void nameFigure(QWidget* figure, const QString& name);
void nameFigureGroup(QWidget* workspace, const QString& name);

// A view that paints itself says with this what its data are. A PlotView does so by itself; a later call
// replaces an earlier one.
void offerTable(QWidget* view, std::function<Table()> make);

// A view in 3D has no outlines to save, only pixels.
void markAs3d(QWidget* view);

QString figureName(const QWidget& figure);
QString figureGroup(const QWidget& part);  // in lower case
QString figureId(const QWidget& figure);   // for the command line, as in "load/tiles-of-a-rank"
QList<QWidget*> figuresIn(const QWidget& root);

QWidget& frameOf(QWidget& figure);  // its dock, which has its title, or else the figure itself
void reveal(QWidget& figure);       // turns to its page within its workspace
bool is3d(const QWidget& figure);

// What its views offer. A figure that is made of text has a row for each of its named lines.
Table tableOf(const QWidget& figure);

}  // namespace spikehelm::ui
