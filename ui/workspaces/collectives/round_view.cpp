#include "ui/workspaces/collectives/round_view.h"

#include "ui/widgets/figure.h"

namespace spikehelm::ui {

RoundView::RoundView(const QString& name, std::function<void(uint32_t)> on_click)
    : Canvas(name), on_click_(std::move(on_click)) {
  offerTable(this, [this] {
    Table table{{"Round", "Sender", "Receiver", "Bytes"}};
    for (const std::vector<Arrow>& round : figure_.arrows) {
      for (const Arrow& arrow : round) {
        const RecordedMessage& sent = arrow.message;
        table.rows.push_back({sent.round, sent.sender, sent.receiver, qulonglong{sent.bytes}});
      }
    }
    return table;
  });
}

void RoundView::setFigure(RoundFigure figure) {
  figure_ = std::move(figure);
  setAccessibleDescription(QStringList{figure_.counts, figure_.caption, figure_.brackets}.join(". "));
  update();
}

void RoundView::clickAt(QPointF point) {
  if (const auto rank = rankAt(figure_, bounds(), point)) on_click_(*rank);
}

}  // namespace spikehelm::ui
