#include "app/view/display.h"

#include <poll.h>
#include <unistd.h>

#include <QDataStream>
#include <QIODevice>
#include <QRandomGenerator>
#include <array>
#include <csignal>

#include "engine/base/error.h"

namespace spikehelm::view {
namespace {

constexpr int kServerPatienceMs = 20'000;

bool wantsOffscreen() { return qgetenv("QT_QPA_PLATFORM").startsWith("offscreen"); }

// One entry of an Xauthority file: a fresh cookie, good for any address and display number.
QByteArray newAuthority() {
  std::array<quint32, 4> cookie{};
  QRandomGenerator::system()->generate(cookie.begin(), cookie.end());
  QByteArray entry;
  QDataStream stream(&entry, QIODevice::WriteOnly);
  stream << quint16{0xFFFF};
  for (const QByteArray& field : {QByteArray(), QByteArray(), QByteArray("MIT-MAGIC-COOKIE-1"),
                                  QByteArray(reinterpret_cast<const char*>(cookie.data()), sizeof cookie)}) {
    stream << static_cast<quint16>(field.size());
    stream.writeRawData(field.constData(), static_cast<int>(field.size()));
  }
  return entry;
}

QByteArray readLine(int descriptor) {
  QByteArray line;
  pollfd waiting{descriptor, POLLIN, 0};
  for (char c = 0; poll(&waiting, 1, kServerPatienceMs) > 0 && read(descriptor, &c, 1) == 1; line += c) {
    if (c == '\n') return line;
  }
  fail("Xvfb did not start");
}

}  // namespace

bool hasDisplay() {
  if (wantsOffscreen()) return false;
  const QByteArray platform = qgetenv("QT_QPA_PLATFORM");
  const bool needs_server = platform.isEmpty() || platform.contains("xcb") || platform.contains("wayland");
  return !needs_server || !qEnvironmentVariableIsEmpty("DISPLAY") ||
         !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY");
}

PrivateDisplay::PrivateDisplay() {
  if (wantsOffscreen()) return;
  try {
    startServer();
    qputenv("QT_QPA_PLATFORM", "xcb");
  } catch (const std::runtime_error& error) {
    std::fprintf(stderr, "The picture will have a flat map for the 3D view (%s).\n", error.what());
    server_.reset();
    qputenv("QT_QPA_PLATFORM", "offscreen");
  }
}

void PrivateDisplay::startServer() {
  // A file in memory leaves nothing behind.
  authority_ = make_memory_file(newAuthority().toStdString());
  // Not /proc/self: children inherit XAUTHORITY, and mpirun reads it when it examines the hardware.
  const std::string authority_path = fmt::format("/proc/{}/fd/{}", getpid(), authority_.get());

  Pipe number;
  server_.emplace(
      std::vector<std::string>{"Xvfb", "-displayfd", std::to_string(ChildProcess::kFirstPassed), "-auth",
                               authority_path, "-nolisten", "tcp", "-screen", "0", "1920x1080x24"},
      ChildOptions{.output = ChildOptions::kNull,
                   .errors = ChildOptions::kNull,
                   .passed = {number.writing.get()},
                   .group = ProcessGroup::own_session,
                   .parent_death_signal = SIGTERM,
                   .time_to_terminate = std::chrono::seconds(10)});
  number.writing.reset();
  qputenv("DISPLAY", ':' + readLine(number.reading.get()));
  qputenv("XAUTHORITY", QByteArray::fromStdString(authority_path));
}

}  // namespace spikehelm::view
