#include "ui/workspaces/collectives/gif_writer.h"

#include <gif_lib.h>

#include <unordered_map>

#include "engine/base/error.h"

namespace spikehelm::ui {
namespace {

constexpr int kColors = 256;

void check(bool worked) {
  if (!worked) fail("the animation cannot be encoded");
}

int append(GifFileType* file, const GifByteType* bytes, int count) {
  static_cast<std::string*>(file->UserData)->append(bytes, bytes + count);
  return count;
}

// Flat areas keep their exact colours, and the edges of text take the nearest.
QList<QRgb> commonestColors(const QImage& picture) {
  std::unordered_map<QRgb, int> counts;
  for (int y = 0; y < picture.height(); y += 2) {
    const auto* const row = reinterpret_cast<const QRgb*>(picture.constScanLine(y));
    for (int x = 0; x < picture.width(); x += 2) ++counts[row[x]];
  }
  std::vector<std::pair<QRgb, int>> sorted(counts.begin(), counts.end());
  std::ranges::sort(sorted, std::greater(),
                    [](const auto& each) { return std::pair(each.second, each.first); });
  sorted.resize(kColors, sorted[0]);
  QList<QRgb> colors;
  for (const auto& each : sorted) colors << each.first;
  return colors;
}

}  // namespace

GifWriter::GifWriter(QSize size) : file_(EGifOpen(&bytes_, append, nullptr)) {
  check(file_ != nullptr);
  EGifSetGifVersion(file_, true);
  constexpr std::string_view kApplication = "NETSCAPE2.0";
  constexpr std::array<GifByteType, 3> kForEver = {1, 0, 0};
  check(EGifPutScreenDesc(file_, size.width(), size.height(), 8, 0, nullptr) == GIF_OK &&
        EGifPutExtensionLeader(file_, APPLICATION_EXT_FUNC_CODE) == GIF_OK &&
        EGifPutExtensionBlock(file_, kApplication.size(), kApplication.data()) == GIF_OK &&
        EGifPutExtensionBlock(file_, kForEver.size(), kForEver.data()) == GIF_OK &&
        EGifPutExtensionTrailer(file_) == GIF_OK);
}

GifWriter::~GifWriter() {
  if (file_ != nullptr) EGifCloseFile(file_, nullptr);
}

void GifWriter::add(const QImage& picture, int milliseconds) {
  const QList<QRgb> colors = commonestColors(picture);
  QImage indexed = picture.convertToFormat(QImage::Format_Indexed8, colors, Qt::ThresholdDither);
  std::array<GifColorType, kColors> table{};
  std::ranges::transform(colors, table.begin(), [](QRgb color) {
    return GifColorType{GifByteType(qRed(color)), GifByteType(qGreen(color)), GifByteType(qBlue(color))};
  });
  const ColorMapObject map{kColors, 8, false, table.data()};
  const GraphicsControlBlock control{DISPOSE_DO_NOT, false, milliseconds / 10, NO_TRANSPARENT_COLOR};
  std::array<GifByteType, 4> encoded{};
  EGifGCBToExtension(&control, encoded.data());
  check(EGifPutExtension(file_, GRAPHICS_EXT_FUNC_CODE, encoded.size(), encoded.data()) == GIF_OK &&
        EGifPutImageDesc(file_, 0, 0, indexed.width(), indexed.height(), false, &map) == GIF_OK);
  for (int y = 0; y < indexed.height(); ++y)
    check(EGifPutLine(file_, indexed.scanLine(y), indexed.width()) == GIF_OK);
}

std::string GifWriter::finish() {
  check(EGifCloseFile(std::exchange(file_, nullptr), nullptr) == GIF_OK);
  return std::move(bytes_);
}

}  // namespace spikehelm::ui
