#include "tests/catalyst/relay_harness.h"

#include <fcntl.h>
#include <sys/socket.h>

#include <array>
#include <csignal>
#include <limits>
#include <random>
#include <thread>

#include "catalyst/wire/connection_file.h"
#include "engine/base/error.h"
#include "tests/support/paths.h"

namespace spikehelm::test {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;

constexpr uint32_t kAreas = 3, kPopulations = 6, kTiles = 9, kRanks = 4;

template <class T>
void scramble(T& value, std::mt19937_64& random) {
  if constexpr (std::is_same_v<T, std::string>) {
    const std::array texts = {
        ""s, "V1/23E"s, " two\nlines\r\n"s, "%20 \"é\" <&> 皮質"s, "nul\0\xff"s, std::string(20'000, 'x')};
    value = texts[random() % texts.size()];
  } else if constexpr (std::is_same_v<T, double>) {
    using Limits = std::numeric_limits<double>;
    const std::array reals = {1.0 / static_cast<double>(random()), -0.1, Limits::denorm_min(),
                              Limits::infinity(), Limits::quiet_NaN()};
    value = reals[random() % reals.size()];
  } else if constexpr (std::is_integral_v<T>) {
    value = static_cast<T>(random());
  } else if constexpr (requires { value.begin(); }) {
    if (value.empty()) value.resize(random() % 4);
    for (auto& item : value) scramble(item, random);
  } else {
    T::fields(value, [&](const char*, auto& member) { scramble(member, random); });
  }
}

Descriptor dial_relay(const Engine& engine) {
  const Connection connection = read_connection(engine.folder());
  return connect_to(connection.host, connection.port, 60s);
}

void send_all(Channel& channel, std::string_view bytes) {
  channel.queue(bytes);
  wait_until(
      [&] {
        channel.flush();
        return channel.unsent() == 0;
      },
      "the other end to read");
}

}  // namespace

void wait_until(const std::function<bool()>& condition, const char* what) {
  const auto deadline = LinkClock::now() + 120s;
  while (!condition()) {
    if (LinkClock::now() > deadline) {
      qWarning("gave up waiting for %s", what);
      fail("gave up waiting for {}", what);
    }
    std::this_thread::sleep_for(1ms);
  }
}

RunInfo sample_run() {
  std::mt19937_64 random(7);
  RunInfo run;
  run.areas.resize(kAreas);
  run.populations.resize(kPopulations);
  run.tiles.resize(kTiles);
  run.pathways.resize(5);
  scramble(run, random);
  run.ranks = kRanks;
  run.dt_ms = 0.1;
  run.bin_ms = 1;
  for (AreaInfo& area : run.areas) area.x = area.y = area.z = static_cast<double>(random() % 99) / 7;
  for (PopulationInfo& population : run.populations) population.area %= kAreas;
  for (TileInfo& tile : run.tiles) tile.population %= kPopulations;
  for (PathwayInfo& pathway : run.pathways) pathway = {pathway.source % kAreas, 1, pathway.synapses};
  for (PathwayInfo& pair : run.projections) pair = {pair.source % kPopulations, 1, pair.synapses};
  for (ParameterInfo& parameter : run.parameters) parameter.population %= kPopulations;
  run.sheets = {{1, -1.0 / 3, -2, 3, 4.5, true, 3, 2}};
  run.sheet_neurons = {4, 0, 9, 1, 7, 2};
  run.nodes = {{"first", 1, 8}, {"second", kRanks - 1, 2}};
  run.node_of_rank.assign(kRanks, 1);
  run.node_of_rank[0] = 0;
  return run;
}

Frame sample_frame(uint64_t sequence, size_t bins) {
  std::mt19937_64 random(sequence);
  Frame frame;
  frame.spike_counts.resize(bins * kPopulations);
  frame.ranks.resize(kRanks);
  frame.tiles.resize(kTiles);
  scramble(frame, random);
  frame.sequence = sequence;
  frame.first_bin = 5 * sequence;
  frame.begin_ms = static_cast<double>(frame.first_bin);
  frame.end_ms = frame.begin_ms + 5;
  frame.paused = sequence % 2 == 1;
  frame.finished = frame.repeated = false;
  frame.branches = {{3, 7.5, 0}};
  for (TileSample& tile : frame.tiles) tile.owner %= kRanks;
  for (std::vector<Traffic>* traffic : {&frame.traffic, &frame.library_traffic}) {
    for (Traffic& pair : *traffic) {
      pair.sender %= kRanks;
      pair.receiver %= kRanks;
    }
  }
  for (RankSample& rank : frame.ranks) rank.late_rank %= kRanks;
  if (frame.phase_names.empty()) frame.phases.clear();
  for (PhaseSample& phase : frame.phases) {
    phase.rank %= kRanks;
    phase.phase %= frame.phase_names.size();
  }
  for (BlockedCall& call : frame.blocked) call.rank %= kRanks;
  for (uint32_t& rank : frame.cycle) rank %= kRanks;
  for (InstructionSpan& span : frame.instructions) {
    span.rank %= kRanks;
    span.peer %= kRanks;
    span.begin_s = frame.begin_ms / 7;
    span.end_s = frame.end_ms / 7;
  }
  if (frame.instructions.empty()) frame.dependencies.clear();
  for (Dependency& edge : frame.dependencies) {
    edge.before %= frame.instructions.size();
    edge.after %= frame.instructions.size();
  }
  frame.preview_owners.assign(sequence % 3 == 0 ? kTiles : 0, sequence % kRanks);
  // The run's populations have scrambled, and so huge, sizes.
  for (SampledSpike& spike : frame.raster) spike.population %= kPopulations;
  for (ProbedNeuron& probe : frame.probes) probe.population %= kPopulations;
  frame.potentials.resize(2 * frame.probes.size(), -65.1);
  return frame;
}

Engine::Engine(const QStringList& relay_options) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail("no socket pair");
  feed_.emplace(Descriptor(ends[0]));
  const Descriptor relay_end(ends[1]);
  const std::filesystem::path file = folder() / kConnectionFile;
  relay_.setChildProcessModifier([descriptor = ends[1]] { fcntl(descriptor, F_SETFD, 0); });
  relay_.setProcessChannelMode(QProcess::MergedChannels);
  relay_.start(
      program("spikehelm-relay").c_str(),
      QStringList{"--feed-fd", QString::number(ends[1]), "--connection-file", file.c_str()} + relay_options);
  if (!relay_.waitForStarted(kPatienceMs)) fail("the relay did not start");
  wait_until([&] { return std::filesystem::exists(folder() / kWatchFile); }, "the connection files");
}

Engine::~Engine() {
  relay_.kill();
  relay_.waitForFinished(kPatienceMs);
}

void Engine::signal_relay(int signal) {
  if (relay_.processId() <= 0) fail("the relay is not running");
  kill(static_cast<pid_t>(relay_.processId()), signal);
}

int Engine::wait_for_relay() {
  relay_.waitForFinished(kPatienceMs);
  const bool exited = relay_.state() == QProcess::NotRunning && relay_.exitStatus() == QProcess::NormalExit;
  return exited ? relay_.exitCode() : -1;
}

void Engine::send_bytes(std::string_view bytes) {
  if (feed_) send_all(*feed_, bytes);
}

void Engine::send_frames(size_t count, size_t bins) {
  for (size_t i = 0; i < count; ++i) send(sample_frame(sequence_++, bins));
}

void Engine::answer(const Request& request, bool applied, bool finish) {
  Frame frame = sample_frame(sequence_++);
  frame.finished = finish;
  frame.outcomes = {{request.origin, request.ticket, request.command, frame.end_ms, applied,
                     applied ? "" : "no such area", R"({"paused":true})"}};
  send(frame);
}

void Engine::finish() {
  Frame frame = sample_frame(sequence_++);
  frame.finished = true;
  send(frame);
}

std::optional<Request> Engine::poll_request() {
  if (feed_) reader_.feed(feed_->read().value_or(""));
  const std::optional<Message> message = reader_.next();
  return message ? std::optional(std::get<Request>(*message)) : std::nullopt;
}

Request Engine::next_request() {
  std::optional<Request> request;
  wait_until([&] { return (request = poll_request()).has_value(); }, "a request");
  return request.value_or(Request{});
}

Viewer::Viewer(const ViewerLink::Options& options) : link_(options, handlers()) {}

ViewerLink::Handlers Viewer::handlers() {
  const auto keep = [this](auto& list, auto item) {
    const std::lock_guard lock(mutex_);
    list.push_back(std::move(item));
  };
  return {[this, keep](const RunInfo& run) { keep(heard_.runs, run); },
          [this, keep](std::shared_ptr<const Frame> frame) { keep(heard_.frames, std::move(frame)); },
          [this, keep](const Outcome& outcome) { keep(heard_.outcomes, outcome); },
          [this, keep](bool finished, std::string why) {
            keep(heard_.closings, Closing{finished, std::move(why)});
          }};
}

Viewer::Heard Viewer::heard() {
  const std::lock_guard lock(mutex_);
  return heard_;
}

Viewer::Heard Viewer::wait_for_frame(uint64_t sequence) {
  wait_until(
      [&] {
        const Heard now = heard();
        return !now.frames.empty() && now.frames.back()->sequence >= sequence;
      },
      "a frame");
  return heard();
}

Viewer::Heard Viewer::wait_for_outcomes(size_t count) {
  wait_until([&] { return heard().outcomes.size() >= count; }, "outcomes");
  return heard();
}

Closing Viewer::wait_for_close() {
  wait_until([&] { return !heard().closings.empty(); }, "the link to close");
  return heard().closings.front();
}

RawPeer::RawPeer(const Engine& engine) : channel_(dial_relay(engine)) {}

void RawPeer::send(std::string_view bytes) { send_all(channel_, bytes); }

Tagged RawPeer::receive() {
  std::optional<Tagged> message;
  wait_until(
      [&] {
        reader_.feed(channel_.read().value_or(""));
        return (message = reader_.next(kMaxMessageBytes)).has_value();
      },
      "a message");
  return message.value_or(Tagged{});
}

std::string RawPeer::receive_until_closed() {
  std::string all;
  while (const std::optional<Tagged> message = reader_.next(kMaxMessageBytes)) all += message->body;
  wait_until(
      [&] {
        const std::optional<std::string> bytes = channel_.read();
        all += bytes.value_or("");
        return !bytes;
      },
      "the connection to close");
  return all;
}

Welcome RawPeer::greet(const Hello& hello) {
  send(encode_hello(hello));
  return decode_welcome(receive());
}

void RawPeer::join(const std::filesystem::path& place) {
  greet({read_connection(place).token, link_version(), "raw"});
  send(word_message(tag::kViewerRanks, 1));
  while (receive().tag != tag::kIdCount) continue;
}

std::string word_message(int32_t tag, uint32_t word) {
  return encode_tagged(tag, {reinterpret_cast<const char*>(&word), sizeof word});
}

std::string asking_for_update() {
  const std::array<int32_t, 4> call = {remote_call::kViewerChanged};
  return encode_tagged(tag::kRemoteCall, {reinterpret_cast<const char*>(call.data()), sizeof call});
}

std::string reply_with(const std::string& state) {
  return word_message(tag::kStateSize, static_cast<uint32_t>(state.size())) +
         (state.empty() ? "" : encode_tagged(tag::kState, state)) + word_message(tag::kSubscriptions, 3) +
         encode_tagged(tag::kSubscriptions, "abc");
}

}  // namespace spikehelm::test
