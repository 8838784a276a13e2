// Where the parts of a model are drawn, and from where they are seen.
#pragma once

#include <QMatrix4x4>
#include <QVector3D>
#include <vector>

#include "ui/plot/labels.h"
#include "ui/store/grouping.h"

namespace spikehelm::ui {

// One ball for each group, all within a distance of 1 from the origin.
struct CortexLayout {
  struct Node {
    QString name;
    uint64_t neurons = 0;
    QVector3D position;
    float radius = 0;
  };
  struct Link {
    uint32_t source = 0, target = 0;
    float strength = 0;  // 1 for the strongest
  };

  std::vector<Node> nodes;
  std::vector<Link> links;     // the strongest few into each area
  bool has_positions = false;  // otherwise the arrangement means nothing
};

CortexLayout layOut(const RunInfo& run);

// A camera that circles the origin.
struct Orbit {
  static constexpr float kDistance = 5;

  float azimuth = 0, elevation = 0;  // degrees
  float half_height = 1;             // of what is seen at the origin

  QMatrix4x4 turn() const;  // from the model's axes to the camera's: x right, y up, z towards the eye
  QVector3D eye() const { return turn().transposed().map(QVector3D(0, 0, kDistance)); }
  Disc project(const CortexLayout::Node& node, const QRectF& viewport) const;
  std::vector<size_t> backToFront(const CortexLayout& layout) const;
  void fit(const CortexLayout& layout, QSizeF viewport);
};

}  // namespace spikehelm::ui
