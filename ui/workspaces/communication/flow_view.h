#pragma once

#include <QElapsedTimer>
#include <QTimer>
#include <functional>

#include "ui/scene/ball_view.h"
#include "ui/store/rank_traffic.h"
#include "ui/workspaces/communication/measures.h"

namespace spikehelm::ui {

// The ranks on a ring, coloured by how much they wait, with their traffic flowing along arcs.
class FlowView : public BallView {
 public:
  explicit FlowView(std::function<void(uint32_t rank)> pick);

  void setRun(const RunInfo& run);

  // With a selected rank, only its arcs are drawn.
  void setTraffic(const RankTraffic& traffic, Measure measure, std::optional<uint32_t> selected);
  void setMoving(bool moving);

  size_t arcCount() const { return arcs_.size(); }
  QString remark() const override;

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  struct Arc {
    Flow flow;        // between balls
    float width = 0;  // 1 for the heaviest
  };
  struct Totals {
    Volume sent, received;
  };

  std::vector<QVector3D> pathOf(const Flow& flow) const;
  std::vector<Corner> linkQuads() const override;
  void setLinkUniforms(QuadRenderer& renderer) const override;
  void paintFlatLinks(QPainter& painter) const override;
  void paintOver(QPainter& painter) const override;
  QString describeBall(size_t ball) const override;

  uint32_t per_ball_ = 1;
  std::vector<Arc> arcs_;  // the heaviest first
  size_t arcs_left_out_ = 0;
  std::vector<Totals> totals_;  // by ball
  std::optional<size_t> selected_ball_;
  Measure measure_ = Measure::bytes;
  bool moving_ = false, has_kinds_ = true;
  double travelled_ = 0;  // in darts
  QTimer next_picture_;
  QElapsedTimer since_picture_;
};

}  // namespace spikehelm::ui
