#pragma once

#include "ui/cortex/ball_view.h"

namespace spikehelm::ui {

// The model's areas, and its strongest pathways.
class CortexView : public BallView {
 public:
  CortexView();

 private:
  std::vector<Corner> linkQuads() const override;
  void setLinkUniforms(Stage& stage) const override;
  void paintFlatLinks(QPainter& painter) const override;
  void paintOver(QPainter& painter) const override;
  QString remark() const override;
  QString describeBall(size_t ball) const override;
};

}  // namespace spikehelm::ui
