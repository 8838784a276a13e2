#include "ui/widgets/saving.h"

#include <QAbstractButton>
#include <QAbstractSlider>
#include <QAbstractSpinBox>
#include <QBuffer>
#include <QComboBox>
#include <QCoreApplication>
#include <QPainter>
#include <QPdfWriter>
#include <QSvgGenerator>

#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/base/run_files.h"
#include "engine/base/text.h"
#include "ui/plot/theme.h"
#include "ui/widgets/figure.h"

namespace spikehelm::ui {
namespace {

constexpr int kDotsPerInch = 96;
constexpr double kPixelRatio = 2;  // of a PNG, so that it bears printing

constexpr const char* kPreparation = "Preparation for saving";

struct Preparation : QObject {
  std::function<void(bool)> prepare;
};

void paintChoice(QPainter& painter, const QWidget& control, const QString& words) {
  painter.setFont(control.font());
  painter.setPen(theme().text);
  painter.drawText(control.rect(), Qt::AlignVCenter | Qt::TextSingleLine, words);
}

// Paints a widget for a saved figure. A list or a number box is painted as its text, and other controls are
// left out.
void paintPart(QPainter& painter, QWidget& part) {
  if (qobject_cast<QAbstractButton*>(&part) != nullptr || qobject_cast<QAbstractSlider*>(&part) != nullptr)
    return;
  if (const auto* box = qobject_cast<QComboBox*>(&part))
    return paintChoice(painter, part, box->currentText());
  if (const auto* box = qobject_cast<QAbstractSpinBox*>(&part))
    return paintChoice(painter, part, box->text());
  QEvent leave(QEvent::Leave);  // ends a read-out under the mouse
  QCoreApplication::sendEvent(&part, &leave);
  part.render(&painter, {}, {}, {});
  for (QWidget* child : part.findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
    if (child->isHidden() || child->isWindow()) continue;
    painter.save();
    painter.translate(child->pos());
    paintPart(painter, *child);
    painter.restore();
  }
}

void paintOn(QPaintDevice& device, QWidget& frame) {
  QPainter painter(&device);
  painter.fillRect(frame.rect(), theme().panel);
  const auto* preparation = dynamic_cast<Preparation*>(frame.findChild<QObject*>(kPreparation));
  if (preparation != nullptr) preparation->prepare(true);
  paintPart(painter, frame);
  if (preparation != nullptr) preparation->prepare(false);
}

QByteArray encode(QWidget& figure, FigureFormat format) {
  if (format == FigureFormat::csv) {
    const Table table = tableOf(figure);
    if (table.rows.empty()) fail("the figure {} has no data at this time", figureId(figure).toStdString());
    return toCsv(table);
  }
  QWidget& frame = frameOf(figure);
  QBuffer bytes;
  bytes.open(QIODevice::WriteOnly);
  if (format == FigureFormat::png) {
    const double ratio =
        is3d(figure) ? frame.devicePixelRatioF() : std::max(kPixelRatio, frame.devicePixelRatioF());
    QImage image(frame.size() * ratio, QImage::Format_RGB32);
    image.setDevicePixelRatio(ratio);
    paintOn(image, frame);
    if (!image.save(&bytes, "PNG")) fail("the picture cannot be encoded");
  } else if (format == FigureFormat::svg) {
    QSvgGenerator svg;
    svg.setOutputDevice(&bytes);
    svg.setResolution(kDotsPerInch);
    svg.setSize(frame.size());
    svg.setViewBox(frame.rect());
    svg.setTitle(figureId(figure));  // Qt does not escape it, so it cannot be a user's words
    svg.setDescription("A figure from Spikehelm");
    paintOn(svg, frame);
  } else {
    QPdfWriter pdf(&bytes);
    pdf.setResolution(kDotsPerInch);
    pdf.setPageSize(
        QPageSize(QSizeF(frame.size()) / kDotsPerInch, QPageSize::Inch, {}, QPageSize::ExactMatch));
    pdf.setPageMargins({});
    pdf.setTitle(figureName(figure));
    pdf.setCreator("Spikehelm");
    paintOn(pdf, frame);
  }
  return bytes.data();
}

}  // namespace

FigureFormat figureFormatOf(const std::filesystem::path& file) {
  const auto* found = std::ranges::find(kFigureSuffixes, to_lower(file.extension().string()));
  if (found == kFigureSuffixes.end())
    refuse("{}: the name of a figure's file must end in .png, .svg, .pdf or .csv", file.string());
  return static_cast<FigureFormat>(found - kFigureSuffixes.begin());
}

void checkFormat(const QWidget& figure, FigureFormat format) {
  if (is3d(figure) && (format == FigureFormat::svg || format == FigureFormat::pdf))
    refuse("{} is a 3D view, which can be saved only as .png, or its data as .csv",
           figureId(figure).toStdString());
}

void savePicture(const QPixmap& picture, const std::filesystem::path& file) {
  refuse_run_file(file);
  QBuffer png;
  if (!picture.save(&png, "PNG")) fail("{}: the picture cannot be encoded", file.string());
  write_file(file, png.data().toStdString());
}

void onSaving(QWidget* figure, std::function<void(bool saving)> prepare) {
  auto* preparation = new Preparation;
  preparation->setObjectName(kPreparation);
  preparation->setParent(figure);
  preparation->prepare = std::move(prepare);
}

void saveFigure(QWidget& figure, const std::filesystem::path& file) {
  const FigureFormat format = figureFormatOf(file);
  checkFormat(figure, format);
  refuse_run_file(file);
  write_file(file, encode(figure, format).toStdString());
}

}  // namespace spikehelm::ui
