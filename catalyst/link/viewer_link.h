// The viewer's end of Catalyst Live. Its users need no ParaView header.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "catalyst/wire/connection_file.h"
#include "engine/protocol/frame.h"

namespace spikehelm {

class ViewerLink {
 public:
  struct Options {
    std::filesystem::path connection;  // a run folder, or a copy of one of its two files
    std::string name;                  // "window" or "steer"; outcomes carry it in their origin
    bool wants_history = true;         // otherwise frames start at the newest
    // A working relay sends something twice a second, so one that is silent for this long is given up.
    std::chrono::milliseconds patience{8000};
    std::optional<Connection> address =
        {};  // if given, `connection` is not read, and only names it in messages
  };

  // All are called on the link's own thread, and any may be left empty. They may be called before the
  // constructor returns, and must not destroy the link. A viewer that falls behind by more than the relay's
  // history sees a gap in Frame::sequence, but gets all its outcomes.
  struct Handlers {
    std::function<void(const RunInfo&)> on_run;                    // once, before any frame
    std::function<void(std::shared_ptr<const Frame>)> on_frame;    // in order, checked against the run
    std::function<void(const Outcome&)> on_outcome;                // to this link's commands, after its frame
    std::function<void(bool finished, std::string why)> on_close;  // once, unless the link is destroyed first
  };

  // Attaches. Throws InputError for a bad connection file, token or version, and std::runtime_error when no
  // engine answers.
  ViewerLink(const Options& options, Handlers handlers);
  ~ViewerLink();  // detaches promptly, after a short try at sending queued commands; the engine runs on

  // Queues command text and returns the ticket that its outcome will carry. Safe on any thread.
  // The link itself refuses text longer than kMaxCommandBytes, and any if it only watches, with an outcome
  // that is in no frame.
  uint64_t send(std::string command);

  bool is_watch_only() const;  // as the relay says

  // How many frames the run had when the link was made. Until the last of them has come, it shows the past.
  uint64_t frames_at_joining() const;

 private:
  class Worker;
  std::unique_ptr<Worker> worker_;
};

}  // namespace spikehelm
