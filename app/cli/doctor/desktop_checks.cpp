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

Finding check_paraview(double seconds, Facts& facts) {
  const std::string cost =
      "No --listen, so no run here can be watched or steered live. Recordings still work.";
  facts["relay"] = is_installed("spikehelm-relay");
  if (!is_installed("spikehelm-relay"))
    return {Health::missing, absence_of("spikehelm-relay"), cost, kGetDesktop};
  const Captured report = run_self_check("spikehelm-relay", seconds);
  const std::string version = report.value("paraview"), python = report.value("python");
  facts["version"] = version;
  facts["python"] = python;
  if (report.value("catalyst").empty()) {
    const std::string why = report.failure.empty() ? "did not start Catalyst" : report.explanation();
    return {Health::broken, "spikehelm-relay " + why, cost, kRepairDesktop};
  }
  const std::string started = fmt::format("ParaView {}; the relay started Catalyst", version);
  if (!is_installed("spikehelm-steer")) {
    return {Health::limited, started + ", but " + absence_of("spikehelm-steer"), "No 'spikehelm steer'.",
            kGetDesktop};
  }
  if (python.empty()) {
    return {Health::limited, started + ", but its Python cannot import paraview.catalyst",
            "No Catalyst scripts.", "apt install python3-paraview, and check PYTHONHOME and PYTHONPATH."};
  }
  return {Health::ok, fmt::format("{}, with Python {}", started, python)};
}

Finding check_opengl(double seconds, Facts& facts) {
  const bool has_xvfb = find_on_path("Xvfb").has_value();
  facts["window"] = is_installed("spikehelm-view");
  facts["xvfb"] = has_xvfb;
  if (!is_installed("spikehelm-view")) {
    return {Health::missing, absence_of("spikehelm-view"),
            "No window and no pictures here. A copy of a run folder opens on any desktop.", kGetDesktop};
  }
  const Captured report = run_self_check("spikehelm-view", seconds);
  const std::string display = report.value("display"), renderer = report.value("renderer");
  facts["qt"] = report.value("qt");
  facts["display"] = display;
  facts["platform"] = report.value("platform");
  facts["version"] = report.value("opengl");
  facts["renderer"] = renderer;
  if (!renderer.empty()) facts["software"] = is_software(renderer);
  if (!report.failure.empty()) {
    const bool unreachable = !display.empty() && report.value("platform").empty();
    return {Health::broken,
            unreachable ? fmt::format("Qt cannot open the display {}", in_quotes(display))
                        : "spikehelm-view " + report.explanation(),
            "The window does not open.",
            unreachable
                ? "Correct DISPLAY, WAYLAND_DISPLAY and QT_QPA_PLATFORM, or unset them to save pictures."
                : kRepairDesktop};
  }
  const std::string where = !display.empty()                    ? "on the display " + display
                            : report.value("platform") == "xcb" ? "on a private Xvfb, as there is no display"
                                                                : "off screen, as there is no display";
  if (report.value("fonts") == "0") {
    return {Health::broken, "Qt finds no font " + where, "The window has no readable text.",
            "apt install fonts-dejavu-core"};
  }
  if (renderer.empty()) {
    return {Health::limited, "there is no OpenGL 3.2 " + where, "The 3D views are flat maps.",
            display.empty() ? "apt install xvfb libgl1-mesa-dri, and leave QT_QPA_PLATFORM unset."
                            : "apt install libgl1-mesa-dri, or your graphics card's driver."};
  }
  const std::string found = fmt::format("OpenGL {} by {}{}, {}", report.value("opengl"), renderer,
                                        is_software(renderer) ? ", in software" : "", where);
  if (!display.empty()) return {Health::ok, found};
  return {Health::limited, found, "No window opens, but the tour, --screenshot and --figure work.",
          "Set DISPLAY, or attach from another machine with 'spikehelm view DIR --ssh HOST'."};
}

Finding check_ssh(double seconds, Facts& facts) {
  const std::string cost = "No 'view --ssh', and no tunnel to an engine on another machine.";
  const std::optional<std::filesystem::path> ssh = find_on_path("ssh");
  facts["program"] = ssh ? ssh->string() : "";
  if (!ssh) return {Health::missing, "there is no ssh on the PATH", cost, "apt install openssh-client"};
  const Captured answer = capture({*ssh, "-V"}, seconds);
  if (!answer.failure.empty()) {
    return {Health::broken, fmt::format("{} -V {}", ssh->string(), answer.explanation()), cost,
            "apt install --reinstall openssh-client"};
  }
  const std::string version = answer.err.substr(0, answer.err.find_first_of(",\r\n"));
  facts["version"] = version;
  return {Health::ok, version.empty() ? ssh->string() : version};
}

}  // namespace spikehelm::cli
