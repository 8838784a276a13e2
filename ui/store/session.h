// What all parts of the window share: the history, the user's focus, the state of the link and the latest
// notice. Frames go in as values and commands come out.
#pragma once

#include <QObject>
#include <QTimer>
#include <filesystem>
#include <optional>
#include <set>

#include "engine/protocol/command.h"
#include "ui/store/history.h"

namespace spikehelm::ui {

class Branching;
class Lines;

enum class LinkState { starting, live, finished, recording, lost };

struct Notice {
  enum class Kind { hint, waiting, done, problem };
  Kind kind = Kind::hint;
  QString text;
};

// What the user is looking at. All workspaces share one, through the Session.
struct Focus {
  std::optional<double> cursor_ms;  // if empty, the views follow the newest frame
  std::optional<TimeRange> zoom;    // if empty, the time axes end at the newest frame
  std::optional<uint32_t> area, rank;
};

class Session : public QObject {
  Q_OBJECT

 public:
  Session();
  ~Session() override;

  void begin(RunInfo run, HistoryLimits limits = {});
  void add(std::shared_ptr<const Frame> frame);
  void setExcerpts(Excerpts excerpts);
  void announce(const Outcome& outcome);
  void setLink(LinkState state, const QString& explanation = {});

  const History* history() const { return history_ ? &*history_ : nullptr; }  // null before begin()
  const Frame* latest() const { return history_ ? history_->latest() : nullptr; }
  double latestMs() const { return latest() != nullptr ? latest()->end_ms : 0; }
  // Whether a member of RunInfo or Frame, by its name in fields(), has been other than empty or 0 in this
  // run.
  bool hasColumn(std::string_view name) const { return columns_.contains(name); }

  // The run's folder on this machine, as an absolute path. It is empty if it is not known, as behind ssh.
  const std::filesystem::path& folder() const { return folder_; }
  void setFolder(const std::filesystem::path& folder);

  Lines& lines() const { return *lines_; }
  // The line chosen for comparison with the present one, with its rates and outcomes. It is null if there is
  // none or it is not at hand. If it is of another run, matchPopulations() finds its populations.
  const History* compared() const;
  QString comparedName() const;

  LinkState link() const { return link_; }
  const Notice& notice() const { return notice_; }
  bool isLive() const { return link_ == LinkState::live && latest() != nullptr; }
  bool watchOnly() const { return watch_only_; }  // the link's token does not allow steering
  void setWatchOnly(bool watch_only) { watch_only_ = watch_only; }
  bool canSteer() const { return isLive() && !watch_only_; }

  // Asks the engine. Nothing on screen changes but the notice until a frame shows the effect. With the cursor
  // in the past, a command that changes spikes waits for the user to say where it acts, and may be dropped.
  void request(const std::string& command);
  void requestNow(const std::string& command);  // wherever the cursor is
  Branching& branching() const { return *branching_; }

  const Focus& focus() const { return focus_; }
  void setFocus(const Focus& focus);
  void toggleRank(uint32_t rank) { toggle(focus_.rank, rank); }  // selects it, or drops it if it was selected
  void toggleArea(uint32_t area) { toggle(focus_.area, area); }
  void refreshViews() { schedule(true); }

  // Moves the cursor, within the run, and takes the time axes along where it would leave them.
  void seek(double time_ms);
  void backToNow();  // drops the cursor and the zoom

  // Sets how much model time the time axes show, and ends a zoom. If it is empty, the span suits the run's
  // pace. Infinity shows the whole run.
  void setSpan(std::optional<double> span_ms);
  TimeRange visible() const;

  // Views without a time axis show the model time cursorMs(), and average over recent().
  // The cursor may lie beyond the present line's end, on a branch.
  double cursorMs() const { return std::min(focus_.cursor_ms.value_or(latestMs()), latestMs()); }
  const Frame* frameAtCursor() const { return history_ ? history_->frameAt(cursorMs()) : nullptr; }
  // The frame whose settings the controls show: the engine's present ones while it is live.
  const Frame* frameInControl() const { return isLive() ? latest() : frameAtCursor(); }
  TimeRange recent(double wall_s = 1) const { return history_->recent(wall_s, cursorMs()); }

  // The time that sums and diagnoses cover: a zoom without a cursor, or the whole of a program that has
  // ended. If it is empty, they follow the cursor.
  std::optional<TimeRange> selectedSpan() const;

  void publish();  // emits now what is waiting for the next refresh

 signals:
  void began();
  void rewound();       // the history was cut back, so what was worked out from it is stale
  void actingInPast();  // Branching holds a command, and waits for its answer()
  void aboutToShow();   // the last chance to read again what the cursor and the time axes need
  void stateChanged();  // the latest frame, the link or the notice
  void viewsChanged();  // anything that a plot shows
  void commandRequested(const std::string& command);

 private:
  void toggle(std::optional<uint32_t>& selected, uint32_t clicked);
  void schedule(bool views_too);
  void suitSpanToPace();

  std::optional<History> history_;
  std::filesystem::path folder_;
  std::unique_ptr<Lines> lines_;
  std::unique_ptr<Branching> branching_;
  std::set<std::string_view> columns_;
  LinkState link_ = LinkState::starting;
  Notice notice_;
  Focus focus_;
  std::optional<double> span_ms_;
  double paced_span_ms_ = 2000;
  QTimer refresh_;
  bool views_stale_ = false, watch_only_ = false;
};

}  // namespace spikehelm::ui
