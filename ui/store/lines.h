// The lines that can be compared: the present one, the branches that rewinds have left, and another run.
#pragma once

#include <atomic>
#include <filesystem>
#include <future>

#include "ui/store/gui_thread_queue.h"
#include "ui/store/history.h"

namespace spikehelm::ui {

class Session;

using LineId = int;  // branch K has the number K
constexpr LineId kPresentLine = 0, kOtherRun = -1;

// A difference is `shown` less `reference`.
struct LinePair {
  LineId shown = kPresentLine, reference = kPresentLine;

  bool operator==(const LinePair&) const = default;
};

// A line other than the present one has rates and outcomes alone. Those that this window saw stay in memory,
// and the one that was chosen longest ago goes first. The others are read from the run's folder when they are
// chosen.
class Lines {
 public:
  static constexpr size_t kMostBytes = 256 << 20, kMostKept = 32;

  explicit Lines(Session& session) : session_(session) {}
  ~Lines();

  void clear();
  void forgetBranches();  // a resumed run counts its own from 1
  // The frame is the first with a longer list of branches, and the history has not taken it yet.
  void noteRewind(const History& history, const Frame& frame);

  std::span<const Branch> branches() const;
  std::vector<LineId> all() const;  // the branches in order, the present line, and any other run
  QString name(LineId line) const;

  // Where it left the lines before it, and where it ends.
  TimeRange ownTime(LineId line) const;
  // The time up to which two lines are the same by their making; 0 for another run.
  double forkOf(LinePair pair) const;
  // The commands that changed the spikes in its own time, without the single trials. Empty if not known.
  std::optional<std::vector<Outcome>> changes(LineId line) const;

  // The present line and the newest branch, until the user chooses. Both are the present line if it is alone.
  LinePair chosen() const { return chosen_; }
  LineId other() const { return chosen_.reference != kPresentLine ? chosen_.reference : chosen_.shown; }
  void choose(LinePair pair);
  // To take the place of one line, the other swaps with it.
  void chooseShown(LineId line);
  void chooseReference(LineId line);

  // Chooses it as the reference. Throws InputError if it has no recording, or one that cannot be compared.
  void openOtherRun(const std::filesystem::path& folder);

  void readMissing();                         // begins to read a chosen line that is not at hand
  const History* history(LineId line) const;  // null if it is not at hand, or is still being read
  QString whyAbsent(LineId line) const;
  bool isReading() const { return reading_.has_value(); }
  size_t bytes() const;
  uint64_t changes() const { return clock_; }  // grows with each choice, and whenever a line comes to hand

 private:
  struct Kept {
    std::unique_ptr<const History> history;
    uint64_t chosen_at = 0;
  };

  std::filesystem::path folderOf(LineId line) const;  // empty if there is none
  void keep(LineId line, std::unique_ptr<const History> history);
  void finishReading();
  void stopReading();

  Session& session_;
  LinePair chosen_;
  uint64_t clock_ = 0;
  std::map<LineId, Kept> kept_;
  std::map<LineId, QString> problems_;
  mutable std::map<LineId, std::optional<std::vector<Outcome>>> changes_;
  std::filesystem::path other_folder_;

  std::optional<LineId> reading_;
  std::atomic<bool> cancelled_ = false;
  std::unique_ptr<GuiThreadQueue> queue_;
  std::future<std::unique_ptr<const History>> read_;
};

// For each population of `run`, the one of the same name in `other`.
std::vector<std::optional<uint32_t>> matchPopulations(const RunInfo& run, const RunInfo& other);

}  // namespace spikehelm::ui
