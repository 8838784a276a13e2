// An animation that repeats for ever. Qt reads GIF, but cannot write it.
#pragma once

#include <QImage>
#include <memory>
#include <string>

struct GifFileType;

namespace spikehelm::ui {

// Every method throws if giflib fails.
class GifWriter {
 public:
  explicit GifWriter(QSize size);
  GifWriter(const GifWriter&) = delete;
  GifWriter& operator=(const GifWriter&) = delete;
  ~GifWriter();

  void add(const QImage& picture, int milliseconds);  // in Format_RGB32
  std::string finish();

 private:
  std::string bytes_;
  GifFileType* file_;
};

}  // namespace spikehelm::ui
