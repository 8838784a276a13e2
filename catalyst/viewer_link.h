// The viewer's end of Catalyst Live. Its users need no ParaView header.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "engine/telemetry/frame.h"

namespace spikehelm {

class ViewerLink {
 public:
  struct Options {
    std::filesystem::path connection;  // a run folder, or a copy of its connection.json
    std::string name;                  // "window" or "steer"; outcomes carry it in their origin
    bool wants_history = true;         // otherwise frames start at the newest
  };

  // All are called on the link's own thread, and any may be left empty.
  struct Handlers {
    std::function<void(const RunInfo&)> on_run;                    // once, before any frame
    std::function<void(std::shared_ptr<const Frame>)> on_frame;    // in order, checked against the run
    std::function<void(const Outcome&)> on_outcome;                // to this link's commands, after its frame
    std::function<void(bool finished, std::string why)> on_close;  // once, unless the link is destroyed first
  };

  // Attaches. Throws InputError for a bad connection file, token or version, and std::runtime_error when no
  // engine answers.
  ViewerLink(const Options& options, Handlers handlers);
  ~ViewerLink();  // detaches promptly; the engine runs on

  // Queues command text and returns the ticket that its outcome will carry. Safe on any thread.
  uint64_t send(std::string command);

 private:
  class Worker;
  std::unique_ptr<Worker> worker_;
};

}  // namespace spikehelm
