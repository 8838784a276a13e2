// spikehelm-watch: runs a command with the tap preloaded, and records and serves what its ranks report.
#include "app/watch/launch.h"
#include "app/watch/listener.h"
#include "app/watch/own_algorithm.h"
#include "app/watch/report.h"
#include "engine/base/files.h"
#include "engine/base/text.h"
#include "engine/output/relay/relay_feed.h"
#include "engine/output/run/folder_claim.h"
#include "engine/output/session/relay_options.h"
#include "engine/protocol/recording.h"

namespace spikehelm::watch {
namespace {

namespace fs = std::filesystem;

constexpr int kExitNotStarted = 127;  // as in a shell
constexpr double kLongestLastReportsS = 2;

struct Options {
  std::vector<std::string> command, relay;
  std::optional<fs::path> out;
  std::optional<std::string> address;
  bool force = false, listen = false, library_messages = false, ends_deadlock = false;
};

std::optional<Options> read_options(cli::Words words) {
  Options options;
  cli::RelayChoices relay;
  cli::Usage usage{
      "spikehelm watch",
      "Runs an MPI program as it is, and finds out where its ranks wait and why.\n"
      "Its output and its exit status pass through.",
      {{.name = "COMMAND",
        .help = "After --, the command that starts it, as in: mpirun -n 4 ./program",
        .take = [&](cli::Text word) { options.command.push_back(word); },
        .choices = {cli::kFileNames},
        .repeats = true},
       cli::text_option("--out", "DIR", "The run folder (default: a new one under runs/)", options.out),
       cli::flag("--force", "Replaces an earlier run in that folder", options.force),
       cli::flag("--listen", "Lets 'spikehelm view' and 'spikehelm steer' attach", options.listen),
       cli::flag("--library-messages",
                 "Turns on Open MPI's monitoring, to show the messages inside collectives",
                 options.library_messages),
       cli::flag("--end-deadlock", "Ends the program once it is deadlocked", options.ends_deadlock),
       cli::text_option("--collect-on", "ADDRESS",
                        "Where the ranks report (default: loopback, or 0.0.0.0 if the job may span machines)",
                        options.address)}};
  usage.add(relay.options());
  if (!parse_arguments(usage, words)) return std::nullopt;
  const fs::path relay_program = sibling_program("spikehelm-relay");
  options.relay = relay.arguments(options.listen, false, fs::exists(relay_program));
  if (options.listen && !fs::exists(relay_program))
    refuse("--listen needs spikehelm-relay, which is not installed with the engine alone");
  if (options.listen || !options.relay.empty()) options.relay.insert(options.relay.begin(), relay_program);
  return options;
}

// The recording and the relay. Their failures are told, and never reach the program.
class Outputs {
 public:
  Outputs(const RunInfo& run, const fs::path& folder, const std::vector<std::string>& relay) {
    attempt([&] {
      write_transient_file(folder / kRecordingFile, std::string(kRecordingHeader) + encode_message(run));
      recording_.emplace(folder / kRecordingFile, AppendFile::Existing{});
    });
    if (!relay.empty()) attempt([&] { relay_.emplace(run, folder / kConnectionFile, relay); });
  }

  void add(const Frame& frame) {
    const std::string encoded = encode_message(frame);
    if (recording_ && !attempt([&] { recording_->append(encoded); })) recording_.reset();
    if (relay_) relay_->on_frame(frame, encoded);
    if (std::exchange(is_deadlocked_, !frame.cycle.empty()) || !is_deadlocked_) return;
    std::string text = frame.diagnosis;
    for (const BlockedCall& call :
         std::span(frame.blocked).first(std::min<size_t>(frame.blocked.size(), 8))) {
      if (!call.function.empty())
        text += fmt::format("\n  Rank {} is in {} at {}, and waits for {}.", call.rank, call.function,
                            call.place, call.awaited);
    }
    print_error(text);
  }

  bool is_deadlocked() const { return is_deadlocked_; }
  std::optional<Request> next_request() { return relay_ ? relay_->next_request(0) : std::nullopt; }

  // A folder that has a report is whole.
  void finish(const fs::path& path, std::string_view report) {
    if (recording_)
      attempt([&] {
        recording_->sync();
        write_file(path, report);
      });
  }

 private:
  static bool attempt(const auto& work) try {
    work();
    return true;
  } catch (const std::runtime_error& error) {
    print_error(fmt::format("{}; the program is not affected", error.what()));
    return false;
  }

  std::optional<AppendFile> recording_;
  std::optional<RelayFeed> relay_;
  bool is_deadlocked_ = false;
};

int watch(const Options& options) {
  const fs::path tap = find_tap();
  Listener listener(options.address.value_or(may_span_machines(options.command) ? "0.0.0.0" : "127.0.0.1"));
  const ClaimedFolder folder = claim_folder(options.out, "watch", options.force);
  std::optional<Program> program;
  try {
    program.emplace(options.command, tap, listener.contact(), options.library_messages);
  } catch (const std::system_error& error) {
    print_error(error.what());
    rmdir(folder.path.c_str());
    return kExitNotStarted;
  }
  if (options.listen) print_error("to watch it: spikehelm view " + shell_word(folder.path.string()));

  std::vector<std::string> words(options.command.size());
  std::ranges::transform(options.command, words.begin(), shell_word);
  Collector collector(join(words, " "));
  std::optional<Outputs> outputs;
  const auto pass_on = [&](Nanoseconds now, bool is_over) {
    const RunInfo* const run = collector.begin(now, is_over);
    if (run == nullptr) return;
    if (!outputs) outputs.emplace(*run, folder.path, options.relay);
    while (const std::optional<Frame> frame = collector.next_frame(now)) outputs->add(*frame);
    while (const std::optional<Request> request = outputs->next_request())
      outputs->add(collector.answer(*request));
  };
  std::optional<ProcessExit> exit;
  while (!(exit = program->ended())) {
    const Nanoseconds now = tap::now();  // all that was sent by then is read next, even if we were held up
    listener.serve(collector);
    pass_on(now, false);
    if (options.ends_deadlock && outputs && outputs->is_deadlocked()) program->terminate();
  }
  const Stopwatch lingering;
  do listener.serve(collector);
  while (listener.has_ranks() && lingering.elapsed() < kLongestLastReportsS);
  listener.close_all(collector);
  pass_on(tap::now(), true);

  for (const std::string& note : collector.notes()) print_error("note: " + note);
  if (!outputs) {
    print_error(
        "no rank has reported, so there is nothing to show. The tap needs a program that calls MPI_Init "
        "and is linked dynamically with Open MPI");
    rmdir(folder.path.c_str());
    return exit->status;
  }
  Frame last = collector.standing_frame();
  last.finished = true;
  last.messages = trace_own_algorithm(collector.program());
  describe(diagnose(collector.run(), collector.load()), last);
  outputs->add(last);
  outputs->finish(folder.path / kReportFile, report_json(collector, options.command, exit->status));
  print_error(fmt::format("{}\n  To see more: spikehelm view {}", summarise(collector),
                          shell_word(folder.path.string())));
  return exit->status;
}

}  // namespace
}  // namespace spikehelm::watch

int main(int argc, char** argv) try {
  const auto options = spikehelm::watch::read_options(std::vector<std::string>(argv + 1, argv + argc));
  return options ? spikehelm::watch::watch(*options) : spikehelm::kExitDone;
} catch (const std::exception& error) {
  return spikehelm::report_error(error);
}
