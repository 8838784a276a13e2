// What watching and steering need. The engine links neither ParaView nor Qt, so it asks the programs that do.
#include <unistd.h>

#include "app/cli/doctor/capture.h"
#include "app/cli/doctor/findings.h"
#include "engine/base/files.h"

namespace spikehelm::cli {
namespace {

constexpr const char* kGetDesktop = "Install the package spikehelm-desktop, or build without --engine-only.";
constexpr const char* kRepairDesktop = "Install spikehelm-desktop again, or rebuild it for this system.";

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
  finding.add_fact("relay", is_installed("spikehelm-relay"));
  if (!is_installed("spikehelm-relay"))
    return finding.conclude(Health::missing, absence_of("spikehelm-relay"), cost, kGetDesktop);
  const Captured report = run_self_check("spikehelm-relay", seconds);
  const std::string version = report.value("paraview"), python = report.value("python");
  finding.add_fact("version", version);
  finding.add_fact("python", python);
  if (report.value("catalyst").empty()) {
    const std::string why = report.failure.empty() ? "did not start Catalyst" : report.explanation();
    return finding.conclude(Health::broken, "spikehelm-relay " + why, cost, kRepairDesktop);
  }
  const std::string started = fmt::format("ParaView {}; the relay started Catalyst", version);
  if (!is_installed("spikehelm-steer")) {
    return finding.conclude(Health::limited, started + ", but " + absence_of("spikehelm-steer"),
                            "No 'spikehelm steer'.", kGetDesktop);
  }
  if (python.empty()) {
    return finding.conclude(Health::limited, started + ", but its Python cannot import paraview.catalyst",
                            "No Catalyst scripts.",
                            "apt install python3-paraview, and check PYTHONHOME and PYTHONPATH.");
  }
  return finding.conclude(Health::ok, fmt::format("{}, with Python {}", started, python));
}

Finding check_opengl(double seconds) {
  const bool has_xvfb = find_on_path("Xvfb").has_value();
  Finding finding;
  finding.add_fact("window", is_installed("spikehelm-view"));
  finding.add_fact("xvfb", has_xvfb);
  if (!is_installed("spikehelm-view")) {
    return finding.conclude(Health::missing, absence_of("spikehelm-view"),
                            "No window and no pictures here. A copy of a run folder opens on any desktop.",
                            kGetDesktop);
  }
  const Captured report = run_self_check("spikehelm-view", seconds);
  const std::string display = report.value("display"), renderer = report.value("renderer");
  finding.add_fact("qt", report.value("qt"));
  finding.add_fact("display", display);
  finding.add_fact("platform", report.value("platform"));
  finding.add_fact("version", report.value("opengl"));
  finding.add_fact("renderer", renderer);
  if (!renderer.empty()) finding.add_fact("software", is_software(renderer));
  if (!report.failure.empty()) {
    const bool unreachable = !display.empty() && report.value("platform").empty();
    return finding.conclude(
        Health::broken,
        unreachable ? fmt::format("Qt cannot open the display {}", in_quotes(display))
                    : "spikehelm-view " + report.explanation(),
        "The window does not open.",
        unreachable ? "Correct DISPLAY, WAYLAND_DISPLAY and QT_QPA_PLATFORM, or unset them to save pictures."
                    : kRepairDesktop);
  }
  const std::string where = !display.empty()                    ? "on the display " + display
                            : report.value("platform") == "xcb" ? "on a private Xvfb, as there is no display"
                                                                : "off screen, as there is no display";
  if (report.value("fonts") == "0") {
    return finding.conclude(Health::broken, "Qt finds no font " + where, "The window has no readable text.",
                            "apt install fonts-dejavu-core");
  }
  if (renderer.empty()) {
    return finding.conclude(Health::limited, "there is no OpenGL 3.2 " + where, "The 3D views are flat maps.",
                            display.empty()
                                ? "apt install xvfb libgl1-mesa-dri, and leave QT_QPA_PLATFORM unset."
                                : "apt install libgl1-mesa-dri, or your graphics card's driver.");
  }
  const std::string found = fmt::format("OpenGL {} by {}{}, {}", report.value("opengl"), renderer,
                                        is_software(renderer) ? ", in software" : "", where);
  if (!display.empty()) return finding.conclude(Health::ok, found);
  return finding.conclude(
      Health::limited, found, "No window opens, but the tour, --screenshot and --figure work.",
      "Set DISPLAY, or attach from another machine with 'spikehelm view DIR --ssh HOST'.");
}

Finding check_ssh(double seconds) {
  const std::string cost = "No 'view --ssh', and no tunnel to an engine on another machine.";
  const std::optional<std::filesystem::path> ssh = find_on_path("ssh");
  Finding finding;
  finding.add_fact("program", ssh ? ssh->string() : "");
  if (!ssh)
    return finding.conclude(Health::missing, "there is no ssh on the PATH", cost,
                            "apt install openssh-client");
  const Captured answer = capture({*ssh, "-V"}, seconds);
  if (!answer.failure.empty()) {
    return finding.conclude(Health::broken, fmt::format("{} -V {}", ssh->string(), answer.explanation()),
                            cost, "apt install --reinstall openssh-client");
  }
  const std::string version = answer.err.substr(0, answer.err.find_first_of(",\r\n"));
  finding.add_fact("version", version);
  return finding.conclude(Health::ok, version.empty() ? ssh->string() : version);
}

}  // namespace spikehelm::cli
