#include "ui/workspaces/collectives/slides.h"

#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>

#include "engine/base/files.h"
#include "engine/base/run_files.h"
#include "ui/plot/theme.h"
#include "ui/store/wording.h"
#include "ui/workspaces/collectives/gif_writer.h"
#include "ui/workspaces/collectives/round_view.h"

namespace spikehelm::ui {
namespace {

// In the window's pixels. A slide this small has large text once it fills a screen.
constexpr QSizeF kSingle(560, 420), kDouble(768, 432);
constexpr double kMargin = 16, kFooter = 30;
constexpr int kHeight = 720;  // of the animation
constexpr uint32_t kMostRoundsInMotion = 32;

uint32_t roundsOf(const std::vector<ExperimentPtr>& experiments) {
  return std::max(std::ranges::max(experiments, {}, &Experiment::rounds)->rounds, 1U);
}

QSizeF pageOf(const std::vector<ExperimentPtr>& experiments) {
  return experiments.size() > 1 ? kDouble : kSingle;
}

void paintSlide(QPainter& painter, const std::vector<ExperimentPtr>& experiments, uint32_t round,
                double progress) {
  const QRectF page({}, pageOf(experiments)),
      inside = page.adjusted(kMargin, kMargin / 2, -kMargin, -kMargin / 2);
  painter.fillRect(page, theme().panel);
  const double width = (inside.width() + 2 * kMargin) / static_cast<double>(experiments.size());
  for (size_t i = 0; i < experiments.size(); ++i) {
    RoundFigure figure = roundFigure(*experiments[i], round);
    figure.progress = progress;
    paintRounds(painter,
                {inside.left() + i * width, inside.top(), width - 2 * kMargin, inside.height() - kFooter},
                figure);
  }
  const QRectF footer(inside.left(), inside.bottom() - kFooter, inside.width(), kFooter);
  painter.setFont(font(Type::tick));
  painter.setPen(theme().muted);
  painter.drawText(footer.adjusted(0, 0, -100, 0), Qt::AlignBottom | Qt::TextWordWrap, colorKey(experiments));
  painter.drawText(footer, Qt::AlignBottom | Qt::AlignRight,
                   QString("Round %1 of %2").arg(round).arg(roundsOf(experiments)));
}

std::string encodePdf(const std::vector<ExperimentPtr>& experiments) {
  constexpr int kDotsPerInch = 96;
  QBuffer bytes;
  bytes.open(QIODevice::WriteOnly);
  QPdfWriter pdf(&bytes);
  pdf.setResolution(kDotsPerInch);
  pdf.setPageSize(
      QPageSize(2 * pageOf(experiments) / kDotsPerInch, QPageSize::Inch, {}, QPageSize::ExactMatch));
  pdf.setPageMargins({});
  pdf.setTitle(experiments[0]->title());
  pdf.setCreator("Spikehelm");
  QPainter painter(&pdf);
  painter.scale(2, 2);
  for (uint32_t round = 1; round <= roundsOf(experiments); ++round) {
    if (round > 1) pdf.newPage();
    paintSlide(painter, experiments, round, 1);
  }
  painter.end();
  return bytes.data().toStdString();
}

std::string encodeGif(const std::vector<ExperimentPtr>& experiments) {
  const uint32_t rounds = roundsOf(experiments);
  const int steps = rounds <= kMostRoundsInMotion ? 6 : 1;
  const double scale = kHeight / pageOf(experiments).height();
  QImage image((scale * pageOf(experiments)).toSize(), QImage::Format_RGB32);
  GifWriter gif(image.size());
  const auto add = [&](uint32_t round, double progress, int milliseconds) {
    QPainter painter(&image);
    painter.scale(scale, scale);
    paintSlide(painter, experiments, round, progress);
    painter.end();
    gif.add(image, milliseconds);
  };
  add(0, 1, 1000);
  for (uint32_t round = 1; round <= rounds; ++round) {
    for (int step = 1; step < steps; ++step) add(round, static_cast<double>(step) / steps, 80);
    add(round, 1, round == rounds ? 3000 : steps > 1 ? 900 : 400);
  }
  return gif.finish();
}

}  // namespace

void checkSlides(const std::vector<ExperimentPtr>& experiments, const std::filesystem::path& file) {
  if (const std::string suffix = to_lower(file.extension().string()); suffix != ".pdf" && suffix != ".gif")
    refuse("{}: the name must end in .pdf for slides, or in .gif for an animation", file.string());
  if (roundsOf(experiments) > kMostSlides)
    refuse("{}: there are {} rounds, and at most {} can be saved", file.string(), roundsOf(experiments),
           kMostSlides);
  refuse_run_file(file);
}

void saveSlides(const std::vector<ExperimentPtr>& experiments, const std::filesystem::path& file) {
  checkSlides(experiments, file);
  write_file(file,
             to_lower(file.extension().string()) == ".pdf" ? encodePdf(experiments) : encodeGif(experiments));
}

}  // namespace spikehelm::ui
