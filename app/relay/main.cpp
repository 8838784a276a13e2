// spikehelm-relay: rank 0 starts it to serve viewers over Catalyst Live.
#include <unistd.h>
#include <vtkPVVersion.h>
#include <vtkPythonInterpreter.h>

#include "catalyst/relay/pipeline_process.h"
#include "catalyst/relay/relay.h"
#include "engine/base/arguments/options.h"

namespace spikehelm::cli {
namespace {

// For `spikehelm doctor`: starts Catalyst and its Python as a script would, and prints lines of key=value.
int check_catalyst() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  fmt::print("paraview={}\n", PARAVIEW_VERSION_FULL);
  start_catalyst();
  fmt::print("catalyst=started\n");
  vtkPythonInterpreter::Initialize();
  const int error = vtkPythonInterpreter::RunSimpleString(
      "import os, platform, paraview.catalyst, paraview.simple\n"
      "os.write(1, f'python={platform.python_version()}\\n'.encode())\n");
  _exit(error == 0 ? kExitDone : kExitFailure);  // nothing was made that needs finalising
}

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
