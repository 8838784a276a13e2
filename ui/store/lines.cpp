#include "ui/store/lines.h"

#include <QScopeGuard>

#include "engine/base/error.h"
#include "engine/base/run_files.h"
#include "engine/protocol/details.h"
#include "engine/protocol/recording.h"
#include "engine/protocol/script.h"
#include "ui/store/session.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostChanges = 100;

std::vector<Outcome> changesIn(const History& history, double from_ms) {
  std::vector<Outcome> found;
  for (const auto& [outcome, command] : history.commands()) {
    if (found.size() == kMostChanges) break;
    if (outcome.time_ms > from_ms - history.run().dt_ms / 2 && outcome.origin != kTrialsOrigin)
      found.push_back(outcome);
  }
  return found;
}

std::optional<std::vector<Outcome>> changesInLog(const fs::path& log, double from_ms) try {
  std::vector<Outcome> found;
  uint64_t trial_sets = 0;  // the log does not number them
  for (const TimedCommand& entry : read_script(log)) {
    const Command command = parse_command(entry.command);
    Details details;
    if (command.is("trials")) details.set("trial_set", ++trial_sets);
    if (found.size() < kMostChanges && entry.time_ms >= from_ms && changes_spikes(command))
      found.push_back({.command = entry.command,
                       .time_ms = entry.time_ms,
                       .applied = true,
                       .details = details.to_json()});
  }
  return found;
} catch (const InputError&) {
  return std::nullopt;
}

std::unique_ptr<const History> readLine(const fs::path& folder, const std::atomic<bool>& cancelled) {
  RecordingReader reader(folder / kRecordingFile);
  History history(reader.run(), {.frame_bytes = 0,
                                 .neuron_bytes = 0,
                                 .trace_bytes = 0,
                                 .step_bytes = 0,
                                 .sheet_bytes = 0,
                                 .weight_bytes = 0});
  while (!cancelled) {
    std::optional<Frame> frame = reader.next();
    if (!frame) break;
    history.add(std::make_shared<const Frame>(std::move(*frame)));
  }
  if (!(history.kept().length() > 0)) refuse("{}: no model time passed in this run", folder.string());
  return std::make_unique<const History>(history.ratesAndOutcomes());
}

void checkComparable(const RunInfo& run, const RunInfo& other, const fs::path& folder) {
  if (std::ranges::none_of(matchPopulations(run, other), [](auto match) { return match.has_value(); })) {
    refuse("{}: this is a run of {}, and none of its populations has the name of one in {}", folder.string(),
           in_quotes(other.model), in_quotes(run.model));
  }
  if (std::abs(other.bin_ms - run.bin_ms) > 1e-9 * run.bin_ms) {
    refuse("{}: this run counts its spikes in bins of {:g} ms, and the one on show in bins of {:g} ms",
           folder.string(), other.bin_ms, run.bin_ms);
  }
}

}  // namespace

std::vector<std::optional<uint32_t>> matchPopulations(const RunInfo& run, const RunInfo& other) {
  std::map<std::string_view, uint32_t> places;
  for (uint32_t p = 0; p < other.populations.size(); ++p) places.emplace(other.populations[p].name, p);
  std::vector<std::optional<uint32_t>> matches;
  for (const PopulationInfo& population : run.populations) {
    const auto found = places.find(population.name);
    matches.push_back(found != places.end() ? std::optional(found->second) : std::nullopt);
  }
  return matches;
}

Lines::~Lines() { stopReading(); }

void Lines::clear() {
  stopReading();
  chosen_ = {};
  kept_.clear();
  problems_.clear();
  changes_.clear();
  other_folder_.clear();
}

void Lines::forgetBranches() {
  const std::filesystem::path other_folder = other_folder_;
  clear();
  other_folder_ = other_folder;
  if (!other_folder_.empty()) chosen_.reference = kOtherRun;
}

void Lines::noteRewind(const History& history, const Frame& frame) {
  const std::span<const Branch> before = branches();
  const auto abandoned = static_cast<LineId>(before.size() + 1);
  if (chosen_.reference != kOtherRun) choose({kPresentLine, static_cast<LineId>(frame.branches.size())});

  // A recording, and the past that a late window is sent, lack what was abandoned.
  const double slack_ms = history.run().dt_ms / 2;
  if (history.latest() == nullptr || history.kept().to_ms < frame.branches[before.size()].end_ms - slack_ms)
    return;
  if (!history.hasAllCommands() && !folderOf(abandoned).empty()) return;
  changes_[abandoned] = changesIn(history, before.empty() ? 0 : before.back().fork_ms);
  keep(abandoned, std::make_unique<const History>(history.ratesAndOutcomes()));
}

std::span<const Branch> Lines::branches() const {
  return session_.latest() != nullptr ? session_.latest()->branches : std::span<const Branch>();
}

std::vector<LineId> Lines::all() const {
  std::vector<LineId> lines;
  for (LineId line = 1; line <= std::ssize(branches()); ++line) lines.push_back(line);
  lines.push_back(kPresentLine);
  if (!other_folder_.empty()) lines.push_back(kOtherRun);
  return lines;
}

QString Lines::name(LineId line) const {
  if (line == kOtherRun) return "Run " + text(other_folder_.filename().string());
  if (line == kPresentLine) return branches().empty() ? "This run" : "Present line";
  return QString("Branch %1").arg(line);
}

TimeRange Lines::ownTime(LineId line) const {
  if (line == kOtherRun) return history(line) != nullptr ? history(line)->kept() : TimeRange{};
  const std::span<const Branch> known = branches();
  const size_t place = line == kPresentLine ? known.size() : line - 1;
  const double from_ms = place > 0 ? known[place - 1].fork_ms : 0;
  return {from_ms, std::max(from_ms, line == kPresentLine ? session_.latestMs() : known[place].end_ms)};
}

double Lines::forkOf(LinePair pair) const {
  if (pair.shown == kOtherRun || pair.reference == kOtherRun) return 0;
  const auto placeOf = [&](LineId line) {
    return line == kPresentLine ? branches().size() : size_t(line - 1);
  };
  const auto [first, last] = std::minmax({placeOf(pair.shown), placeOf(pair.reference)});
  double fork_ms = ownTime(pair.shown).to_ms;
  for (size_t place = first; place < last; ++place) fork_ms = std::min(fork_ms, branches()[place].fork_ms);
  return fork_ms;
}

std::optional<std::vector<Outcome>> Lines::changes(LineId line) const {
  const double from_ms = ownTime(line).from_ms;
  if (line == kPresentLine) return changesIn(*session_.history(), from_ms);
  std::optional<std::vector<Outcome>>& known = changes_[line];
  if (known) return known;
  if (const History* at_hand = history(line)) return known = changesIn(*at_hand, from_ms);
  const fs::path folder = folderOf(line);
  return folder.empty() ? std::nullopt : known = changesInLog(folder / kCommandLogFile, from_ms);
}

void Lines::choose(LinePair pair) {
  chosen_ = pair;
  for (const LineId line : {pair.shown, pair.reference}) {
    if (const auto found = kept_.find(line); found != kept_.end()) found->second.chosen_at = ++clock_;
  }
  if (reading_ && reading_ != pair.shown && reading_ != pair.reference) stopReading();
  session_.refreshViews();
}

void Lines::chooseShown(LineId line) {
  choose({line, line == chosen_.reference ? chosen_.shown : chosen_.reference});
}

void Lines::chooseReference(LineId line) {
  choose({line == chosen_.shown ? chosen_.reference : chosen_.shown, line});
}

void Lines::openOtherRun(const fs::path& folder) {
  std::error_code error;
  if (!fs::is_directory(folder, error)) refuse("{}: there is no such folder", folder.string());
  if (!fs::is_regular_file(folder / kRecordingFile, error))
    refuse("{}: this is not a run folder: it has no {}", folder.string(), kRecordingFile);
  checkComparable(session_.history()->run(), RecordingReader(folder / kRecordingFile).run(), folder);
  if (reading_ == kOtherRun) stopReading();
  other_folder_ = fs::weakly_canonical(folder, error);
  kept_.erase(kOtherRun);
  problems_.erase(kOtherRun);
  changes_.erase(kOtherRun);
  choose({chosen_.shown == kOtherRun ? kPresentLine : chosen_.shown, kOtherRun});
}

const History* Lines::history(LineId line) const {
  if (line == kPresentLine) return session_.history();
  const auto found = kept_.find(line);
  return found != kept_.end() ? found->second.history.get() : nullptr;
}

QString Lines::whyAbsent(LineId line) const {
  if (const auto found = problems_.find(line); found != problems_.end())
    return name(line) + " cannot be read. " + found->second;
  if (!folderOf(line).empty()) return name(line) + " is being read…";
  return QString(
             "%1 is not at hand: this window does not hold it, and cannot read %2/%3 in the run’s folder.")
      .arg(name(line), kBranchesFolder.data())
      .arg(line);
}

size_t Lines::bytes() const {
  size_t sum = 0;
  for (const auto& [line, kept] : kept_) sum += kept.history->bytes();
  return sum;
}

// The earlier branches of a run that is itself a branch lie beside it.
fs::path Lines::folderOf(LineId line) const {
  if (line == kOtherRun) return other_folder_;
  const fs::path& run = session_.folder();
  if (run.empty()) return {};
  const bool is_branch = run.parent_path().filename() == kBranchesFolder;
  fs::path folder = (is_branch ? run.parent_path() : run / kBranchesFolder) / std::to_string(line);
  std::error_code error;
  return fs::is_regular_file(folder / kRecordingFile, error) ? folder : fs::path();
}

void Lines::keep(LineId line, std::unique_ptr<const History> history) {
  kept_[line] = {std::move(history), ++clock_};
  while (kept_.size() > kMostKept || bytes() > kMostBytes) {
    auto spare = kept_.end();
    for (auto each = kept_.begin(); each != kept_.end(); ++each) {
      if (each->first == chosen_.shown || each->first == chosen_.reference) continue;
      if (spare == kept_.end() || each->second.chosen_at < spare->second.chosen_at) spare = each;
    }
    if (spare == kept_.end()) return;
    kept_.erase(spare);
  }
}

// A new branch's files are whole only once the rewind is over.
void Lines::readMissing() {
  if (session_.isLive() && session_.latest()->repeated) return;
  for (const LineId line : {chosen_.reference, chosen_.shown}) {
    if (reading_ || history(line) != nullptr || problems_.contains(line)) continue;
    const fs::path folder = folderOf(line);
    if (folder.empty()) continue;
    reading_ = line;
    cancelled_ = false;
    queue_ = std::make_unique<GuiThreadQueue>();
    read_ = std::async(std::launch::async, [this, folder] {
      const auto wake = qScopeGuard([this] { queue_->post([this] { finishReading(); }); });
      return readLine(folder, cancelled_);
    });
  }
}

void Lines::finishReading() {
  const LineId line = *std::exchange(reading_, std::nullopt);
  try {
    keep(line, read_.get());
  } catch (const std::exception& error) {
    problems_[line] = QString::fromUtf8(error.what());
  }
  session_.refreshViews();
}

// The queue goes too, so that the reader's last call is never made.
void Lines::stopReading() {
  if (!std::exchange(reading_, std::nullopt)) return;
  cancelled_ = true;
  read_ = {};
  queue_.reset();
}

}  // namespace spikehelm::ui
