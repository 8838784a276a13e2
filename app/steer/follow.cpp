#include "app/steer/follow.h"

#include <poll.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "engine/base/error.h"
#include "engine/base/text.h"

namespace spikehelm::cli {
namespace {

using Json = nlohmann::ordered_json;

template <class T>
Json to_value(const T& value) {
  Json json;
  if constexpr (std::is_same_v<T, Outcome>) {
    json = Json::parse(to_json(value), nullptr, false);
  } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
    json = value;
  } else if constexpr (std::ranges::range<T>) {
    json = Json::array();
    for (const auto& item : value) json.push_back(to_value(item));
  } else {
    T::fields(value, [&](const char* name, const auto& member) { json[name] = to_value(member); });
  }
  return json;
}

void print(const char* kind, Json value) {
  const std::string line =
      Json{{kind, std::move(value)}}.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
  std::fwrite(line.data(), 1, line.size(), stdout);
  std::fflush(stdout);
}

}  // namespace

void follow(const ViewerLink::Options& options) {
  std::atomic<bool> closed = false;
  std::atomic<uint64_t> answered = 0;
  std::string loss;  // written before `closed`
  ViewerLink link(
      options,
      {.on_run = [](const RunInfo& run) { print("run", to_value(run)); },
       .on_frame = [](const std::shared_ptr<const Frame>& frame) { print("frame", to_value(*frame)); },
       .on_outcome =
           [&](const Outcome& outcome) {
             print("outcome", to_value(outcome));
             ++answered;
           },
       .on_close =
           [&](bool finished, const std::string& why) {
             if (!finished) loss = why;
             closed = true;
           }});
  constexpr int kPollMs = 50;
  uint64_t sent = 0;
  std::string unread;
  for (pollfd input{STDIN_FILENO, POLLIN, 0}; !closed && (input.fd >= 0 || answered < sent);) {
    if (poll(&input, 1, kPollMs) <= 0) continue;
    std::array<char, 4096> bytes;
    const ssize_t count = read(input.fd, bytes.data(), bytes.size());
    if (count <= 0) input.fd = -1;
    unread += count > 0 ? std::string_view(bytes.data(), count) : "\n";
    for (size_t end = 0; (end = unread.find('\n')) != std::string::npos; unread.erase(0, end + 1)) {
      const std::string command(trim(std::string_view(unread).substr(0, end)));
      if (command.empty()) continue;
      link.send(command);
      ++sent;
    }
  }
  if (closed && !loss.empty()) fail("{}: {}", options.connection.string(), loss);
}

}  // namespace spikehelm::cli
