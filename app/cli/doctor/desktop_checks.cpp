// What watching and steering need. The engine links neither ParaView nor Qt, so it asks the programs that do.
#include <unistd.h>

#include "app/cli/doctor/findings.h"
#include "app/cli/doctor/probe.h"

namespace spikehelm::cli {
namespace {

constexpr const char* kGetDesktop = "Install the package spikehelm-desktop, or build without --engine-only.";
constexpr const char* kMendDesktop = "Install spikehelm-desktop again, or rebuild it for this system.";

bool is_installed(std::string_view program) { return access(sibling_program(program).c_str(), F_OK) == 0; }

std::string absence_of(std::string_view program) {
  return fmt::format("there is no {}", sibling_program(program).string());
}

bool is_software(const std::string& renderer) {
  const std::string name = to_lower(renderer);
  return std::ranges::any_of(std::array{"llvmpipe", "softpipe", "swrast", "software"},
                             [&](const char* mark) { return name.find(mark) != std::string::npos; });
}

}  // namespace

Finding check_paraview(double seconds) {
  const std::string cost =
      "No --listen, so no run here can be watched or steered live. Recordings still work.";
  Finding finding;
  finding.note("relay", is_installed("spikehelm-relay"));
  if (!is_installed("spikehelm-relay"))
    return finding.judge(Health::missing, absence_of("spikehelm-relay"), cost, kGetDesktop);
  const Probe probe("spikehelm-relay", seconds);
  const std::string version = probe.value("paraview"), python = probe.value("python");
  finding.note("version", version);
  finding.note("python", python);
  if (probe.value("catalyst").empty()) {
    const std::string why = probe.failure.empty() ? "did not start Catalyst" : probe.explanation();
    return finding.judge(Health::broken, "spikehelm-relay " + why, cost, kMendDesktop);
  }
  const std::string started = fmt::format("ParaView {}; the relay started Catalyst", version);
  if (!is_installed("spikehelm-steer")) {
    return finding.judge(Health::limited, started + ", but " + absence_of("spikehelm-steer"),
                         "No 'spikehelm steer'.", kGetDesktop);
  }
  if (python.empty()) {
    return finding.judge(Health::limited, started + ", but its Python cannot import paraview.catalyst",
                         "No Catalyst scripts.",
                         "apt install python3-paraview, and check PYTHONHOME and PYTHONPATH.");
  }
  return finding.judge(Health::ok, fmt::format("{}, with Python {}", started, python));
}

Finding check_opengl(double seconds) {
  const bool has_xvfb = find_on_path("Xvfb").has_value();
  Finding finding;
  finding.note("window", is_installed("spikehelm-view"));
  finding.note("xvfb", has_xvfb);
  if (!is_installed("spikehelm-view")) {
    return finding.judge(Health::missing, absence_of("spikehelm-view"),
                         "No window and no pictures here. A copy of a run folder opens on any desktop.",
                         kGetDesktop);
  }
  const Probe probe("spikehelm-view", seconds);
  const std::string display = probe.value("display"), renderer = probe.value("renderer");
  finding.note("qt", probe.value("qt"));
  finding.note("display", display);
  finding.note("platform", probe.value("platform"));
  finding.note("version", probe.value("opengl"));
  finding.note("renderer", renderer);
  if (!renderer.empty()) finding.note("software", is_software(renderer));
  if (!probe.failure.empty()) {
    const bool unreachable = !display.empty() && probe.value("platform").empty();
    return finding.judge(
        Health::broken,
        unreachable ? fmt::format("Qt cannot open the display {}", in_quotes(display))
                    : "spikehelm-view " + probe.explanation(),
        "The window does not open.",
        unreachable ? "Correct DISPLAY, WAYLAND_DISPLAY and QT_QPA_PLATFORM, or unset them to save pictures."
                    : kMendDesktop);
  }
  const std::string where = !display.empty()                   ? "on the display " + display
                            : probe.value("platform") == "xcb" ? "on a private Xvfb, as there is no display"
                                                               : "off screen, as there is no display";
  if (probe.value("fonts") == "0") {
    return finding.judge(Health::broken, "Qt finds no font " + where, "The window has no readable text.",
                         "apt install fonts-dejavu-core");
  }
  if (renderer.empty()) {
    return finding.judge(Health::limited, "there is no OpenGL 3.2 " + where, "The 3D views are flat maps.",
                         display.empty()
                             ? "apt install xvfb libgl1-mesa-dri, and leave QT_QPA_PLATFORM unset."
                             : "apt install libgl1-mesa-dri, or your graphics card's driver.");
  }
  const std::string found = fmt::format("OpenGL {} by {}{}, {}", probe.value("opengl"), renderer,
                                        is_software(renderer) ? ", in software" : "", where);
  if (!display.empty()) return finding.judge(Health::ok, found);
  return finding.judge(Health::limited, found,
                       "No window opens, but the tour, --screenshot and --figure work.",
                       "Set DISPLAY, or attach from another machine with 'spikehelm view DIR --ssh HOST'.");
}

Finding check_ssh(double seconds) {
  const std::string cost = "No 'view --ssh', and no tunnel to an engine on another machine.";
  const std::optional<std::filesystem::path> ssh = find_on_path("ssh");
  Finding finding;
  finding.note("program", ssh ? ssh->string() : "");
  if (!ssh)
    return finding.judge(Health::missing, "there is no ssh on the PATH", cost, "apt install openssh-client");
  const Captured answer = capture({*ssh, "-V"}, seconds);
  if (!answer.failure.empty()) {
    return finding.judge(Health::broken, fmt::format("{} -V {}", ssh->string(), answer.explanation()), cost,
                         "apt install --reinstall openssh-client");
  }
  const std::string version = answer.err.substr(0, answer.err.find_first_of(",\r\n"));
  finding.note("version", version);
  return finding.judge(Health::ok, version.empty() ? ssh->string() : version);
}

}  // namespace spikehelm::cli
