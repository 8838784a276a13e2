#include "ui/store/session.h"

#include <cmath>

#include "ui/store/branching.h"
#include "ui/store/faults.h"
#include "ui/store/lines.h"
#include "ui/store/rounding.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {
namespace {

constexpr int kRefreshMs = 6;  // gathers what arrives together, and leaves input its turn between refreshes
constexpr double kSecondsOnShow = 12;  // of wall time, when the span follows the pace
constexpr double kSpansOfShortRecording = 3;

template <class Record>
void noteColumns(const Record& record, std::set<std::string_view>& names) {
  Record::fields(record, [&](const char* name, const auto& member) {
    if constexpr (requires { member.empty(); }) {
      if (!member.empty()) names.insert(name);
    } else if (member != 0) {
      names.insert(name);
    }
  });
}

// Memory use is compared too, as it can change while the engine is paused.
bool differsInViews(const Frame& last, const Frame& next) {
  return next.end_ms > last.end_ms || !next.outcomes.empty() || !next.instructions.empty() ||
         next.diagnosis != last.diagnosis || next.memory_level != last.memory_level ||
         !std::ranges::equal(next.ranks, last.ranks, {}, &RankSample::rss_bytes, &RankSample::rss_bytes);
}

}  // namespace

Session::Session() : lines_(std::make_unique<Lines>(*this)), branching_(std::make_unique<Branching>(*this)) {
  refresh_.setSingleShot(true);
  refresh_.setInterval(kRefreshMs);
  connect(&refresh_, &QTimer::timeout, this, &Session::publish);
}

Session::~Session() = default;

void Session::begin(RunInfo run, HistoryLimits limits) {
  lines_->clear();
  columns_.clear();
  noteColumns(run, columns_);
  history_.emplace(std::move(run), limits);
  focus_ = {};
  emit began();
  schedule(true);
}

void Session::add(std::shared_ptr<const Frame> frame) {
  const size_t known_branches = lines_->branches().size();
  const std::optional<double> restart_ms = restartOf(*frame, known_branches);
  const bool has_news = latest() == nullptr || restart_ms || differsInViews(*latest(), *frame);
  const bool goes_back = restart_ms && *restart_ms < latestMs();
  if (frame->branches.size() < known_branches) lines_->forgetBranches();
  if (restart_ms) lines_->noteRewind(*history_, *frame);
  // What was applied before the first step is how the run was set up, and is no news.
  for (const Outcome& outcome : frame->outcomes) {
    if (!frame->repeated && (outcome.time_ms > 0 || !outcome.applied || !frame->branches.empty()))
      announce(outcome);
  }
  noteColumns(*frame, columns_);
  branching_->follow(*frame);
  history_->add(std::move(frame));
  if (goes_back) {
    if (focus_.cursor_ms > restart_ms) focus_.cursor_ms.reset();
    if (focus_.zoom && focus_.zoom->to_ms > restart_ms) focus_.zoom.reset();
  }
  if (restart_ms) emit rewound();
  schedule(has_news);
}

void Session::setFolder(const std::filesystem::path& folder) {
  std::error_code error;
  folder_ =
      folder.empty() ? folder : std::filesystem::weakly_canonical(std::filesystem::absolute(folder), error);
}

const History* Session::compared() const {
  return lines_->other() != kPresentLine ? lines_->history(lines_->other()) : nullptr;
}

QString Session::comparedName() const { return lines_->name(lines_->other()); }

void Session::setExcerpts(Excerpts excerpts) {
  history_->setExcerpts(std::move(excerpts));
  schedule(true);
}

void Session::announce(const Outcome& outcome) {
  // A rebalance's measured gain arrives so soon that its notice would replace that of the move unread.
  if (isQuery(outcome) || isRebalanceResult(outcome) || link_ != LinkState::live) return;
  if (trial_of(outcome)) return;  // its set was announced, and there may be thousands
  // A fault's own words say when it happened.
  const QString when = isFault(outcome) ? QString() : "At " + formatModelTime(outcome.time_ms) + ": ";
  notice_ = {isProblem(outcome) ? Notice::Kind::problem : Notice::Kind::done, when + describe(outcome)};
  schedule(false);
}

void Session::setLink(LinkState state, const QString& explanation) {
  if (std::exchange(link_, state) != state) branching_->abandon();
  notice_ = {state == LinkState::lost ? Notice::Kind::problem : Notice::Kind::hint, explanation};
  schedule(true);
}

void Session::request(const std::string& command) {
  if (canSteer() && !branching_->hold(command)) requestNow(command);
}

void Session::requestNow(const std::string& command) {
  if (!canSteer()) return;
  notice_ = {Notice::Kind::waiting, QString("Waiting for the engine to answer “%1”…").arg(text(command))};
  emit commandRequested(command);
  emit stateChanged();
}

void Session::setFocus(const Focus& focus) {
  focus_ = focus;
  schedule(true);
}

void Session::toggle(std::optional<uint32_t>& selected, uint32_t clicked) {
  selected = selected == clicked ? std::nullopt : std::optional(clicked);
  schedule(true);
}

void Session::seek(double time_ms) {
  if (latest() == nullptr) return;
  const TimeRange kept = history_->kept();
  // A frame covers the time after its start, so no frame has the run's very first moment.
  const double first_ms = std::min(kept.from_ms + history_->run().bin_ms, kept.to_ms);
  const double cursor_ms = std::clamp(time_ms, first_ms, kept.to_ms);
  focus_.cursor_ms = cursor_ms;
  if (focus_.zoom && (cursor_ms < focus_.zoom->from_ms || cursor_ms > focus_.zoom->to_ms)) {
    const double length = focus_.zoom->length();
    const double from_ms = std::max(kept.from_ms, std::min(cursor_ms - length / 4, kept.to_ms - length));
    focus_.zoom = TimeRange{from_ms, from_ms + length};
  }
  schedule(true);
}

void Session::backToNow() {
  focus_.cursor_ms.reset();
  focus_.zoom.reset();
  schedule(true);
}

void Session::setSpan(std::optional<double> span_ms) {
  span_ms_ = span_ms;
  focus_.zoom.reset();
  schedule(true);
}

TimeRange Session::visible() const {
  if (focus_.zoom && focus_.zoom->length() > 0) return *focus_.zoom;
  const TimeRange kept = history_ ? history_->kept() : TimeRange{};
  const bool shows_all = link_ == LinkState::recording &&
                         (!focus_.cursor_ms || kept.length() < kSpansOfShortRecording * paced_span_ms_);
  const double span_ms = span_ms_.value_or(shows_all ? INFINITY : paced_span_ms_);
  if (std::isinf(span_ms)) return {kept.from_ms, std::max(kept.to_ms, kept.from_ms + 1)};
  const double to_ms = std::min(kept.to_ms, cursorMs() + span_ms / 4);
  const double from_ms = std::max(kept.from_ms, to_ms - span_ms);
  return {from_ms, from_ms + span_ms};
}

std::optional<TimeRange> Session::selectedSpan() const {
  if (focus_.cursor_ms) return std::nullopt;
  if (focus_.zoom) return focus_.zoom;
  return history_->run().is_program && link_ != LinkState::live ? std::optional(history_->kept())
                                                                : std::nullopt;
}

void Session::publish() {
  if (views_stale_ && latest() != nullptr) {
    if (link_ == LinkState::live || link_ == LinkState::recording) suitSpanToPace();
    lines_->readMissing();
    emit aboutToShow();
  }
  refresh_.stop();
  emit stateChanged();
  if (std::exchange(views_stale_, false)) emit viewsChanged();
}

void Session::schedule(bool views_too) {
  views_stale_ = views_stale_ || views_too;
  if (!refresh_.isActive()) refresh_.start();
}

// The span changes only when it is far off, so that a stimulus or a hiccup does not rescale the axis.
void Session::suitSpanToPace() {
  const Work work = history_->work(history_->recent(3, latestMs()));
  const double pace = link_ == LinkState::recording ? history_->pace()
                      : work.wall_s > 1             ? work.model_ms / work.wall_s
                                                    : 0;
  if (!(pace > 0)) return;
  const double ideal_ms = std::clamp(kSecondsOnShow * pace, 200.0, 1e6);
  if (ideal_ms > 3 * paced_span_ms_ || ideal_ms < paced_span_ms_ / 5)
    paced_span_ms_ = niceAbove(0.7 * ideal_ms);
}

}  // namespace spikehelm::ui
