// A 2D figure as a plain value, which can be painted on any device and read back at any point.
#pragma once

#include <QRectF>
#include <QStringList>
#include <optional>
#include <vector>

#include "ui/plot/scales.h"

class QPainter;

namespace spikehelm::ui {

struct Quantity {
  QString name, unit;

  QString title() const { return unit.isEmpty() ? name : name + " (" + unit + ")"; }
};

// Numbers from low to high, or categories: category i covers [i, i + 1), from the left or from the top.
struct Axis {
  Quantity quantity;
  double low = 0, high = 1;
  QStringList categories;
  bool labelled = true;       // false if the plot below carries the same axis
  bool logarithmic = false;   // low must then be above 0
  std::vector<double> ticks;  // in place of those that would be chosen

  static Axis of(const QString& name, const QStringList& categories) {
    return {{name}, 0, static_cast<double>(categories.size()), categories};
  }
};

// Its rows are the categories of the y axis, or else equal parts of that axis. The first is at the top.
struct Heatmap {
  Quantity quantity;
  ColorScale scale;
  int rows = 0, columns = 0;
  double left = 0, column_width = 1;  // on the x axis
  std::vector<double> values;         // row by row; NaN where there is no data
  bool prints_values = false;         // in the cells, if they fit
  QString absent;                     // what NaN means, such as "no neurons"; such cells are then hatched

  double at(int row, int column) const { return values[static_cast<size_t>(row) * columns + column]; }
  double& at(int row, int column) { return values[static_cast<size_t>(row) * columns + column]; }
};

// Something that happened at a place on the x axis. If it lasted, it is drawn as a band.
struct Mark {
  double x = 0;
  QString label, detail;
  bool is_problem = false;
  std::optional<double> until;        // the end of a band
  QRgb color = 0;                     // of a band
  bool shades = false;                // whether the band also tints the data below it
  std::vector<uint32_t> populations;  // of the model, on which it acts; in order
};

// Its name stands beside the plot.
struct Line {
  QString name;
  QRgb color = 0;
  std::vector<QPointF> points;          // ascending in x; a NaN breaks the line
  bool markers = false;                 // a dot on each point, for what was measured
  Qt::PenStyle stroke = Qt::SolidLine;  // Qt::NoPen leaves the dots alone
  bool hollow = false;                  // its dots are rings
  bool named = true;                    // false if another line of its colour carries the name
};

// A box in the axes' values, with its label inside if that fits.
struct Bar {
  double from = 0, to = 0, top = 0, bottom = 0;
  QRgb color = 0;  // light, as the label is black
  QString label, detail;
  std::optional<uint32_t> area;  // of the model, which a click selects
};

// Places in Plot::bars.
struct BarLink {
  size_t before = 0, after = 0;
};

// The spikes of every `stride`th neuron of a population, a row for each.
struct RasterBand {
  struct Spike {
    double x = 0;
    uint32_t neuron = 0;
  };

  QString name, detail;
  QRgb color = 0;
  uint32_t rows = 0, stride = 1;
  std::vector<Spike> spikes;
  std::vector<std::pair<uint32_t, QRgb>> highlights;  // neurons whose rows are tinted
  std::vector<uint64_t> ids;  // by row: what its neuron is called, if not by its index
  uint32_t population = 0;    // of the model

  uint64_t idOf(uint32_t neuron) const {
    return neuron / stride < ids.size() ? ids[neuron / stride] : neuron;
  }
};

struct KeyEntry {
  QString name;
  QRgb color = 0;
};

constexpr double kColorBarWidth = 68;  // with its ticks and title

struct Plot {
  Axis x, y;
  std::optional<Heatmap> heatmap;
  std::vector<Mark> marks;
  int mark_lanes = 0;            // rows of labels above the plot
  double left_margin = 94;       // plots with equal margins and widths line up
  QString note;                  // said in place of the plot
  std::optional<double> cursor;  // on the x axis
  std::optional<uint32_t> selected_row;
  std::vector<uint32_t> related_rows;  // such as the ranks of the selected area; in order
  std::vector<Line> lines;
  std::vector<Bar> bars;
  std::vector<BarLink> links;
  std::vector<KeyEntry> key;  // above a plot that has no lanes for marks
  double right_margin = kColorBarWidth;
  std::vector<RasterBand> raster;  // one for each category of the y axis
};

struct CaptionedPlot {
  QString title, explanation;
  Plot plot;
};

QRectF dataArea(const Plot& plot, const QRectF& bounds);
void paintPlot(QPainter& painter, const QRectF& bounds, const Plot& plot);

// The exact values under a point, as plain text; empty if there are none.
QString readOut(const Plot& plot, const QRectF& bounds, QPointF point);

void paintColorBar(QPainter& painter, const QRectF& bounds, const ColorScale& scale,
                   const Quantity& quantity);
void paintReadOut(QPainter& painter, const QRectF& bounds, QPointF point, const QString& words);

}  // namespace spikehelm::ui
