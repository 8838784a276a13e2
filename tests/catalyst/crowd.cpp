// spikehelm-crowd: thirty viewers that attach, freeze and die at random, peers that send nonsense, and random
// steering that changes no spike. The soak test and the soak benchmark set it on a paused run of their own.
//
// It prints a line of JSON when it has resumed the run, one when it has paused it again after the last round,
// and one when somebody has ended the run.
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <deque>
#include <future>
#include <list>
#include <random>
#include <thread>

#include "engine/base/error.h"
#include "tests/catalyst/relay_harness.h"

namespace spikehelm::test {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

constexpr size_t kViewers = 30, kFrozenAtEnd = 3, kMostRawPeers = 12;
constexpr uint64_t kHopelessLagFrames = 100;
constexpr int kSteeringViewers = 5;  // they hold the steering token, and do not use it
constexpr int kRoundsPerCommand = 10, kLongestFreezeRounds = 40;
constexpr int kLeastRounds = 6 * kRoundsPerCommand;  // each kind of command, however slow the machine

// One viewer. It keeps no frames, so that it can run for long.
class CrowdViewer {
 public:
  void attach(const fs::path& file, bool wants_history) {
    leave();
    if (leaving_.valid()) leaving_.get();
    frames_until_ = 0;
    closed_ = false;
    link_ = std::make_unique<ViewerLink>(
        ViewerLink::Options{file, "crowd", wants_history, 120s},
        ViewerLink::Handlers{.on_frame = [this](const auto& frame) { take(*frame); },
                             .on_close = [this](bool, const std::string&) { closed_ = true; }});
  }

  // In the middle of whatever the relay is sending. The link's thread may take a while to notice.
  void leave() {
    freeze(false);
    if (link_)
      leaving_ = std::async(std::launch::async, [link = std::move(link_)]() mutable { link.reset(); });
  }

  void freeze(bool frozen) {
    frozen_ = frozen;
    frozen_.notify_all();
  }

  ~CrowdViewer() { leave(); }

  bool is_attached() const { return link_ != nullptr; }
  bool is_leaving() const { return leaving_.valid() && leaving_.wait_for(0s) != std::future_status::ready; }
  bool is_closed() const { return closed_; }
  bool has_seen(uint64_t sequence) const { return frames_until_ > sequence; }
  bool saw_the_end() const { return saw_the_end_; }
  int disorders() const { return disorders_; }

  int back_in_round = 0;
  bool will_want_history = false;

 private:
  void take(const Frame& frame) {
    // Real viewers have machines of their own, and take no time from the relay.
    if (frames_until_ == 0) setpriority(PRIO_PROCESS, gettid(), 10);
    frozen_.wait(true);
    if (frame.sequence < frames_until_) ++disorders_;
    frames_until_ = frame.sequence + 1;
    saw_the_end_ = frame.finished;
  }

  std::atomic<bool> frozen_ = false, closed_ = false, saw_the_end_ = false;
  std::atomic<uint64_t> frames_until_ = 0;
  std::atomic<int> disorders_ = 0;
  std::unique_ptr<ViewerLink> link_;
  std::future<void> leaving_;
};

class Steerer {
 public:
  explicit Steerer(const fs::path& folder) : link_({folder, "steerer", false, 120s}, handlers()) {}

  void send(const std::string& command) {
    command_ = command;
    sent_ = link_.send(command);
  }

  bool wait_for_outcome() {
    wait_until([&] { return answered_ == sent_ || closed_; }, ("the outcome of " + command_).c_str());
    if (answered_ != sent_) fail("{} got no outcome: {}", command_, why_closed_);
    return applied_;
  }

  uint64_t newest() const { return newest_; }

 private:
  ViewerLink::Handlers handlers() {
    ViewerLink::Handlers handlers;
    handlers.on_frame = [this](const auto& frame) { newest_ = frame->sequence; };
    handlers.on_outcome = [this](const Outcome& outcome) {
      applied_ = outcome.applied;
      answered_ = outcome.ticket;
    };
    handlers.on_close = [this](bool, const std::string& why) {
      why_closed_ = why;
      closed_ = true;
    };
    return handlers;
  }

  std::string command_, why_closed_;
  uint64_t sent_ = 0;
  std::atomic<uint64_t> answered_ = 0, newest_ = 0;
  std::atomic<bool> applied_ = false, closed_ = false;
  ViewerLink link_;
};

class Crowd {
 public:
  // A twin gets the same commands at the same moments, and no viewers.
  Crowd(fs::path folder, uint64_t seed, const std::optional<fs::path>& twin)
      : folder_(std::move(folder)), random_(seed) {
    steerers_.emplace_back(folder_);
    if (twin) steerers_.emplace_back(*twin);
  }

  void run(std::chrono::seconds duration, std::chrono::milliseconds period) {
    gather();
    steer("resume");
    report();
    const auto start = LinkClock::now();
    for (int round = 1; round <= kLeastRounds || LinkClock::now() < start + duration; ++round) {
      disturb_a_viewer(round);
      send_nonsense();
      if (round % kRoundsPerCommand == 0) steer_at_random();
      std::this_thread::sleep_until(start + round * period);
    }
    steer("pause");
    gather();
    for (size_t i = 0; i < kFrozenAtEnd; ++i) viewers_[i].freeze(true);
    report();
    for (size_t i = kFrozenAtEnd; i < kViewers; ++i) {
      wait_until([&] { return viewers_[i].is_closed(); }, "the end of the run");
      if (viewers_[i].saw_the_end()) count("saw_the_end");
    }
    report();
  }

 private:
  size_t below(size_t limit) { return random_() % limit; }
  fs::path any_file() { return folder_ / (below(5) == 0 ? kConnectionFile : kWatchFile); }
  void count(const QString& what) { counts_[what] = counts_[what].toInt() + 1; }

  void report() {
    int disorders = 0;
    for (const CrowdViewer& viewer : viewers_) disorders += viewer.disorders();
    counts_["frames_out_of_order"] = disorders;
    fmt::print("{}\n", QJsonDocument(counts_).toJson(QJsonDocument::Compact).constData());
    std::fflush(stdout);
  }

  void bring_back(CrowdViewer& viewer, bool wants_history) {
    if (viewer.is_attached() && viewer.is_closed()) count("dropped");
    viewer.freeze(false);
    viewer.back_in_round = 0;
    if (viewer.is_attached() && !viewer.is_closed()) return;
    viewer.attach(folder_ / (&viewer - viewers_.data() < kSteeringViewers ? kConnectionFile : kWatchFile),
                  wants_history);
    count("attached");
  }

  // All must get a frame that is made after the last of them has come.
  void gather() {
    const uint64_t newest = steerers_.front().newest();
    for (CrowdViewer& viewer : viewers_) {
      if (newest > kHopelessLagFrames && !viewer.has_seen(newest - kHopelessLagFrames) && !viewer.is_closed())
        viewer.leave();
      bring_back(viewer, false);
    }
    steer("status");
    const uint64_t sequence = steerers_.front().newest();
    for (const CrowdViewer& viewer : viewers_)
      wait_until([&] { return viewer.has_seen(sequence); }, "a viewer's frame");
    counts_["watching_at_once"] =
        static_cast<int>(std::ranges::count(viewers_, false, &CrowdViewer::is_closed));
  }

  void disturb_a_viewer(int round) {
    for (CrowdViewer& viewer : viewers_) {
      if (viewer.back_in_round == 0 || viewer.back_in_round > round || viewer.is_leaving()) continue;
      bring_back(viewer, viewer.will_want_history);
    }
    CrowdViewer& viewer = viewers_[below(kViewers)];
    const bool dies = below(2) == 0, wants_history = below(4) == 0;
    const int absence = 1 + static_cast<int>(below(dies ? 3 : kLongestFreezeRounds));
    if (!viewer.is_attached()) return;
    if (viewer.is_closed()) count("dropped");
    dies ? viewer.leave() : viewer.freeze(true);
    count(dies ? "died" : "froze");
    viewer.back_in_round = round + absence;
    viewer.will_want_history = wants_history;
  }

  void send_nonsense() {
    const Connection address = read_connection(any_file());
    const std::string hello = encode_hello({address.token, link_version(), "nonsense"});
    const std::string joining = hello + word_message(tag::kViewerRanks, 1);
    std::string noise(below(20'000), '\0');
    for (char& c : noise) c = static_cast<char>(random_());
    const std::array streams = {std::string(),
                                noise,
                                encode_hello({"guess", link_version(), "nonsense"}) + noise,
                                hello.substr(0, below(hello.size())),
                                joining,
                                joining + noise,
                                joining + asking_for_update() + reply_with("<ParaView/>"),
                                joining + word_message(tag::kStateSize, INT32_MAX)};
    Channel& peer = raw_peers_.emplace_back(connect_to(address.host, address.port, 60s));
    const linger reset_on_close{1, 0};
    setsockopt(peer.descriptor(), SOL_SOCKET, SO_LINGER, &reset_on_close, sizeof reset_on_close);
    peer.queue(streams[below(streams.size())]);
    peer.flush();
    if (raw_peers_.size() > kMostRawPeers) raw_peers_.pop_front();
    count("nonsense");
  }

  void steer(const std::string& command) {
    for (Steerer& steerer : steerers_) steerer.send(command);
    for (Steerer& steerer : steerers_) steerer.wait_for_outcome();
    const QString verb = QString::fromStdString(command).section(' ', 0, 0);
    count(steerers_.front().wait_for_outcome() ? verb : "refused");
  }

  // Each kind comes once before any comes again.
  void steer_at_random() {
    const auto one_of = [&](const std::vector<const char*>& words) { return words[below(words.size())]; };
    if (commands_.empty()) {
      commands_ = {fmt::format("rebalance {} force", one_of({"knapsack", "sfc", "graph"})),
                   fmt::format("memory-level {}", one_of({"0", "1", "2", "3", "procedural"})),
                   fmt::format("exchange {}", one_of({"p2p", "allgather", "alltoall", "ring", "bruck"})),
                   "pause",
                   "status",
                   "checkpoint"};
      std::ranges::shuffle(commands_, random_);
    }
    steer(commands_.back());
    if (commands_.back() == "pause") steer("resume");
    commands_.pop_back();
  }

  fs::path folder_;
  std::mt19937_64 random_;
  std::list<Steerer> steerers_;
  std::array<CrowdViewer, kViewers> viewers_;
  std::deque<Channel> raw_peers_;
  std::vector<std::string> commands_;
  QJsonObject counts_;
};

}  // namespace
}  // namespace spikehelm::test

int main(int argc, char** argv) try {
  if (argc != 5 && argc != 6)
    spikehelm::refuse("usage: spikehelm-crowd DIR SEED SECONDS ROUND_MS [TWIN_DIR]");
  spikehelm::test::Crowd crowd(argv[1], std::stoull(argv[2]),
                               argc == 6 ? std::optional<std::filesystem::path>(argv[5]) : std::nullopt);
  crowd.run(std::chrono::seconds(std::stoi(argv[3])), std::chrono::milliseconds(std::stoi(argv[4])));
  return spikehelm::kExitDone;
} catch (const std::exception& error) {
  return spikehelm::report_error(error);
}
