#include "ui/workspaces/experiment/edit_sender.h"

#include "ui/store/branching.h"
#include "ui/store/wording.h"

namespace spikehelm::ui::experiment {
namespace {

constexpr int kPollMs = 50, kIntervalMs = 250, kGraceMs = 1000;
constexpr size_t kMostAtOnce = 128;  // the relay limits the commands that await an answer

}  // namespace

EditSender::EditSender(Session& session, std::function<void()> on_answer)
    : session_(session), on_answer_(std::move(on_answer)) {
  poll_.setInterval(kPollMs);
  connect(&poll_, &QTimer::timeout, this, &EditSender::advance);
  connect(&session_, &Session::viewsChanged, this, &EditSender::advance);
}

void EditSender::send(const QString& control, std::vector<std::string> commands, bool dragging) {
  if (!session_.canSteer()) return;
  if (dragging && (session_.latest()->paused || session_.branching().forkAtCursor())) return;
  std::erase_if(unsent_, [&](const Edit& edit) { return edit.control == control; });
  const bool repeats = control == last_drag_.control && commands == last_drag_.commands;
  if (!dragging) last_drag_ = {};
  if (repeats || commands.empty()) return on_answer_();
  unsent_.push_back({control, std::move(commands), dragging});
  poll_.start();
  advance();
}

bool EditSender::awaits(const QString& control) const {
  return (sent_.control == control && !sent_.commands.empty()) ||
         std::ranges::find(unsent_, control, &Edit::control) != unsent_.end();
}

void EditSender::takeAnswers() {
  for (const Outcome* outcome : outcomes_.takeNew(*session_.history())) {
    if (std::erase(sent_.commands, outcome->command) > 0 && !outcome->applied)
      refusal_ = "Refused: " + text(outcome->reason) + '.';
  }
  // No answer comes in a frame if the relay refuses a command, or if the user declines to act in the past.
  if (session_.notice().kind == Notice::Kind::waiting || !session_.branching().held().empty() ||
      !session_.latest()->busy_with.empty()) {
    since_waiting_.start();
  }
  if (!session_.canSteer() || since_waiting_.hasExpired(kGraceMs)) sent_.commands.clear();
}

void EditSender::sendNext() {
  if (unsent_.front().control == sent_.control && !since_sending_.hasExpired(kIntervalMs)) return;
  Edit edit = std::move(unsent_.front());
  unsent_.pop_front();
  last_drag_ = edit.dragging ? edit : Edit();
  if (edit.commands.size() > kMostAtOnce) {
    unsent_.push_front({edit.control, {edit.commands.begin() + kMostAtOnce, edit.commands.end()}});
    edit.commands.resize(kMostAtOnce);
  }
  outcomes_.takeNew(*session_.history());  // an earlier answer to the same words must not count
  sent_ = edit;
  refusal_.clear();
  since_sending_.start();
  since_waiting_.start();
  for (const std::string& command : edit.commands) session_.request(command);
}

void EditSender::advance() {
  const bool waited = !sent_.commands.empty();
  if (waited) takeAnswers();
  if (!sent_.commands.empty()) return;
  if (!session_.canSteer()) unsent_.clear();
  unsent_.empty() ? poll_.stop() : sendNext();
  if (waited) on_answer_();
}

}  // namespace spikehelm::ui::experiment
