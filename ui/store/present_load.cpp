#include "ui/store/present_load.h"

#include <QRegularExpression>

#include "ui/store/session.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {

PresentLoad presentLoad(const Session& session) {
  const History& history = *session.history();
  const Frame& frame = *session.frameAtCursor();
  const auto over = [&](TimeRange range) { return efficiencyOver(history, range); };
  if (const double cursor_ms = session.cursorMs(); cursor_ms < frame.begin_ms)
    return {"The diagnosis of this time is not kept.", over({cursor_ms - history.run().bin_ms, cursor_ms})};
  if (frame.ranks.empty()) return {"This time is from before the checkpoint, and was not measured here.", {}};
  if (frame.diagnosis.empty()) return {"No diagnosis yet.", over(session.recent())};
  if (frame.load_balance > 0)
    return {text(frame.diagnosis),
            Efficiency{frame.load_balance, frame.communication_efficiency, frame.serialisation_efficiency}};
  // Version 0.1 gave its figures only in the sentence. They cover another time than ours, so they are cut
  // out.
  static const QRegularExpression kQuoted(R"( \((load balance )?\d+%[^()]*\))");
  return {text(frame.diagnosis).remove(kQuoted), over(session.recent())};
}

}  // namespace spikehelm::ui
