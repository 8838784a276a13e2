#include "catalyst/wire/protocol.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <cstring>

#include "engine/base/error.h"
#include "engine/protocol/columns.h"
#include "engine/protocol/command.h"

namespace spikehelm {
namespace {

constexpr int kProtocol = 1;
constexpr size_t kMaxNameBytes = 24;

constexpr std::string_view kStateHead =
    R"(<ParaView><ServerManagerState version="5.11.0">)"
    R"(<Proxy group="sources" type="TextSource" id="1" servers="1">)"
    R"(<Property name="Text" id="1.Text" number_of_elements="1"><Element index="0" value=")";
constexpr std::string_view kStateTail =
    R"("/></Property></Proxy><ProxyCollection name="sources"><Item id="1" name="steering"/>)"
    R"(</ProxyCollection></ServerManagerState></ParaView>)";

// A ticket has up to 20 digits, and an escaped byte takes five.
static_assert(kStateHead.size() + 21 + 5 * kMaxCommandBytes + kStateTail.size() <= kMaxPeerMessageBytes);

bool needs_escape(char c) {
  return static_cast<unsigned char>(c) < 0x20 || c == '&' || c == '<' || c == '>' || c == '"';
}

[[noreturn]] void refuse_state() { refuse("the relay takes command text and no other ParaView state"); }

// Reads digits and the character that must follow them.
template <class Number>
Number take_number(std::string_view& text, char end) {
  Number value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  text.remove_prefix(static_cast<size_t>(stop - text.data()));
  if (error != std::errc() || !text.starts_with(end)) refuse_state();
  text.remove_prefix(1);
  return value;
}

template <class T>
T decode_greeting(const Tagged& message, int32_t expected) {
  if (message.tag != expected) refuse("this is not Spikehelm's greeting");
  return from_columns<T>(decode_columns(message.body));
}

}  // namespace

std::string link_version() {
  return fmt::format("link {}, ParaView {}", kProtocol, SPIKEHELM_PARAVIEW_VERSION);
}

std::string encode_hello(const Hello& hello) {
  return encode_tagged(tag::kHello, encode_columns(to_columns(hello)));
}

Hello decode_hello(const Tagged& message) { return decode_greeting<Hello>(message, tag::kHello); }

std::string encode_welcome(const Welcome& welcome) {
  return encode_tagged(tag::kWelcome, encode_columns(to_columns(welcome)));
}

Welcome decode_welcome(const Tagged& message) { return decode_greeting<Welcome>(message, tag::kWelcome); }

std::string to_steering_state(const Request& request) {
  std::string xml = fmt::format("{}{} ", kStateHead, request.ticket);
  for (const char c : request.command) {
    xml += needs_escape(c) ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return xml.append(kStateTail);
}

Request parse_steering_state(std::string_view xml) {
  std::string_view text = xml;
  if (!text.starts_with(kStateHead)) refuse_state();
  text.remove_prefix(kStateHead.size());
  if (!text.ends_with(kStateTail)) refuse_state();
  text.remove_suffix(kStateTail.size());

  Request request{.ticket = take_number<uint64_t>(text, ' ')};
  while (!text.empty()) {
    const bool escaped = text.starts_with("&#");
    const char plain = text.front();
    text.remove_prefix(escaped ? 2 : 1);
    request.command += escaped ? static_cast<char>(take_number<uint8_t>(text, ';')) : plain;
  }
  if (to_steering_state(request) != xml) refuse_state();
  if (request.command.size() > kMaxCommandBytes)
    refuse("a command may have {} bytes at most", kMaxCommandBytes);
  return request;
}

std::string make_token() {
  std::array<uint64_t, 2> words{};
  if (getentropy(words.data(), sizeof words) != 0) fail("cannot draw a token: {}", std::strerror(errno));
  return format_digest(words[0]) + format_digest(words[1]);
}

bool token_matches(std::string_view given, std::string_view token) {
  if (given.size() != token.size()) return false;  // the length is no secret
  volatile int difference = 0;
  for (size_t i = 0; i < token.size(); ++i) difference = difference | (given[i] ^ token[i]);
  return difference == 0;
}

std::string make_origin(std::string_view name, uint64_t number, uint64_t restarts) {
  std::string kept;
  for (const char c : name) {
    const bool harmless =
        (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
    if (harmless && kept.size() < kMaxNameBytes) kept += c;
  }
  return fmt::format("{}-{}{}", kept.empty() ? "peer" : kept, number,
                     restarts > 0 ? fmt::format("r{}", restarts) : "");
}

}  // namespace spikehelm
