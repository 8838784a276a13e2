// spikehelm-relay: rank 0 starts it to serve viewers over Catalyst Live.
#include "app/relay/self_check.h"
#include "catalyst/relay/pipeline_process.h"
#include "catalyst/relay/relay.h"
#include "engine/base/arguments/options.h"

namespace spikehelm::cli {
namespace {

int run(Words words) {
  RelayOptions relay;
  std::string script, paraview;
  bool self_check = false;
  const Usage usage{
      "spikehelm-relay",
      "Serves a run's viewers and Catalyst scripts. 'spikehelm run' starts it.",
      {whole_option("--feed-fd", "N", "The stream socket to rank 0", relay.feed, 0, INT32_MAX),
       whole_option("--heartbeat-fd", "N", "The socket for heartbeats to rank 0", relay.heartbeat, 0,
                    INT32_MAX),
       whole_option("--handover-fd", "N",
                    "With N + 1, the sockets that keep the port and tokens for the next relay",
                    relay.handover, 0, INT32_MAX - 1),
       whole_option("--restarts", "N", "How many relays this run had before", relay.restarts, 0, INT32_MAX),
       text_option("--connection-file", "FILE", "The run's connection.json", relay.connection_file),
       whole_option("--history-bytes", "N", "The limit on the frames that it keeps", relay.history_bytes, 0,
                    SIZE_MAX),
       repeated_option("--script", "FILE", "A Catalyst script",
                       [&](Text text) { relay.scripts.push_back(text); }),
       text_option("--paraview-live", "HOST:PORT", "A stock ParaView to connect to", relay.paraview_live),
       {"--no-listen", "", "Opens no port", [&](Text) { relay.listen = false; }},
       text_option("--bind", "ADDRESS", "Where it listens (default 127.0.0.1)", relay.bind),
       flag("--hints", "Prints the commands that watch from another machine", relay.hints),
       text_option(kScriptOption, "FILE", "As the relay's child, runs this script", script),
       text_option(kLiveOption, "HOST:PORT", "As the relay's child, serves this ParaView", paraview),
       flag("--self-check", "Starts Catalyst and reports on it, for 'spikehelm doctor'", self_check)}};
  if (!parse_arguments(usage, words)) return kExitDone;
  if (self_check) return check_catalyst();
  if (!script.empty() || !paraview.empty())
    return run_pipeline_process(script, paraview, relay.connection_file.parent_path());
  if (relay.feed < 0 || relay.connection_file.empty())
    refuse("--feed-fd or --connection-file is missing; 'spikehelm run --listen' starts the relay");
  run_relay(relay);
  return kExitDone;
}

}  // namespace
}  // namespace spikehelm::cli

int main(int argc, char** argv) try {
  return spikehelm::cli::run(std::vector<std::string>(argv + 1, argv + argc));
} catch (const std::exception& error) {
  return spikehelm::report_error(error);
}
