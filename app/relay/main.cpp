// spikehelm-relay: rank 0 starts it to serve viewers over Catalyst Live.
#include <cmath>
#include <string_view>

#include "app/relay/probe.h"
#include "catalyst/catalyst_process.h"
#include "catalyst/relay.h"
#include "engine/base/error.h"
#include "engine/base/text.h"

namespace spikehelm {
namespace {

constexpr std::string_view kUsage =
    "usage: spikehelm-relay --feed-fd N --connection-file PATH [--history-bytes N] [--script FILE]... "
    "[--paraview-live HOST:PORT] [--listen yes|no] [--bind ADDRESS] [--hints yes|no]";

double whole_number(std::string_view option, std::string_view text, double highest) {
  const double number = parse_number(text).value_or(-1);
  if (number < 0 || number > highest || number != std::floor(number)) {
    refuse("{} must be a whole number from 0 to {:g}, not {}", option, highest, in_quotes(text));
  }
  return number;
}

RelayOptions parse_options(int argc, char** argv) {
  RelayOptions options;
  if (argc % 2 == 0) refuse("{}", kUsage);
  for (int i = 1; i < argc; i += 2) {
    const std::string_view option = argv[i];
    const std::string value = argv[i + 1];
    if (option == "--feed-fd") {
      options.feed = static_cast<int>(whole_number(option, value, 1e9));
    } else if (option == "--pulse-fd") {
      options.pulse = static_cast<int>(whole_number(option, value, 1e9));
    } else if (option == "--locker-fd") {
      options.locker = static_cast<int>(whole_number(option, value, 1e9));
    } else if (option == "--restarts") {
      options.restarts = static_cast<uint64_t>(whole_number(option, value, 1e9));
    } else if (option == "--connection-file") {
      options.connection_file = value;
    } else if (option == "--history-bytes") {
      options.history_bytes = static_cast<size_t>(whole_number(option, value, 1e12));
    } else if (option == "--script") {
      if (!std::filesystem::exists(value)) refuse("{}: there is no such script", value);
      options.scripts.push_back(value);
    } else if (option == "--paraview-live") {
      options.paraview_live = value;
    } else if (option == "--listen") {
      options.listen = value == "yes";
    } else if (option == "--bind") {
      options.bind = value;
    } else if (option == "--hints") {
      options.hints = value == "yes";
    } else {
      refuse("unknown option {}; {}", in_quotes(option), kUsage);
    }
  }
  if (options.feed < 0 || options.connection_file.empty()) refuse("{}", kUsage);
  return options;
}

}  // namespace
}  // namespace spikehelm

int main(int argc, char** argv) {
  try {
    const std::string first = argc > 1 ? argv[1] : "";
    if (first == "--probe") return spikehelm::probe_catalyst();
    if (argc == 4 && (first == spikehelm::kScriptTask || first == spikehelm::kLiveTask))
      return spikehelm::run_catalyst_process(first, argv[2], argv[3]);
    spikehelm::run_relay(spikehelm::parse_options(argc, argv));
    return spikehelm::kExitDone;
  } catch (const std::exception& error) {
    return spikehelm::report_error(error);
  }
}
