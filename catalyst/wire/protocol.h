// What the relay and its peers say to each other: a greeting of our own, then Catalyst Live.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "catalyst/wire/channel.h"
#include "engine/protocol/outcome.h"

namespace spikehelm {

namespace tag {

constexpr int32_t kHello = 0x53480001, kWelcome = 0x53480002;

// ParaView's own numbers, which its headers keep private.
constexpr int32_t kRemoteCall = 1;
constexpr int32_t kFirstStateSize = 8000, kFirstState = 8001, kViewerRanks = 8002, kRelayRanks = 8003;
constexpr int32_t kStateSize = 8010, kState = 8011, kSubscriptions = 8012, kIdCount = 8013;
constexpr int32_t kExtractKey = 12000, kExtract = 12001;
constexpr int32_t kInformationSize = 674523, kInformation = 674524;

}  // namespace tag

// The functions that a tag::kRemoteCall can name.
namespace remote_call {

constexpr int32_t kUpdate = 8800, kDeliver = 8801, kViewerChanged = 8804;

}  // namespace remote_call

// The names of the extracts, which are sources in Catalyst's sense.
constexpr const char* kRunExtract = "run";
constexpr const char* kFrameExtract = "frame";
constexpr const char* kClosingExtract = "closing";

constexpr size_t kMaxPeerMessageBytes = 4096;

constexpr const char* kWatchOnlyRefusal =
    "this token allows watching, and no steering; the steering token is in the run's connection.json";

// Both ends must give the same text. It covers this protocol and ParaView's.
std::string link_version();

struct Hello {
  std::string token, version, name;
  bool wants_history = true;

  SPIKEHELM_FIELDS(token, version, name, wants_history)
};

struct Welcome {
  std::string origin;       // what this peer's outcomes will carry; empty if it is refused
  std::string refusal;      // the reason, if it is refused
  bool is_full = false;     // the refusal is only for the limit on viewers
  bool watch_only = false;  // a command would close the link
  uint64_t frames = 0;      // how many the run has had so far

  SPIKEHELM_FIELDS(origin, refusal, is_full, watch_only, frames)
};

// The last extract that a peer gets.
struct Closing {
  bool finished = false;
  std::string why;

  SPIKEHELM_FIELDS(finished, why)
};

// The decoders throw InputError.
std::string encode_hello(const Hello& hello);
Hello decode_hello(const Tagged& message);
std::string encode_welcome(const Welcome& welcome);
Welcome decode_welcome(const Tagged& message);

// The ParaView state that sets the Text of the "steering" proxy to a request's ticket and command.
std::string to_steering_state(const Request& request);

// Takes exactly what to_steering_state() writes, so no XML parser meets a peer's bytes. Throws InputError.
Request parse_steering_state(std::string_view xml);

std::string make_token();

// Takes a time that does not depend on where the two differ.
bool token_matches(std::string_view given, std::string_view token);

// "window-3": the harmless characters of a peer's name, and its number. A restarted relay counts anew, so
// after the second restart it is "window-3r2".
std::string make_origin(std::string_view name, uint64_t number, uint64_t restarts);

}  // namespace spikehelm
