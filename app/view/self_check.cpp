#include <unistd.h>

#include <QFontDatabase>
#include <QGuiApplication>
#include <QOffscreenSurface>
#include <QOpenGLContext>
#include <QOpenGLFunctions>
#include <optional>

#include "app/view/display.h"
#include "app/view/unattended.h"
#include "engine/base/error.h"

namespace spikehelm::view {
namespace {

void report(const char* key, const QString& value) { fmt::print("{}={}\n", key, value.toStdString()); }

// Where Qt would abort, and perhaps leave a core dump.
void endIfFatal(QtMsgType type, const QMessageLogContext& /*context*/, const QString& message) {
  if (type != QtFatalMsg) return;
  print_error(message.toStdString());
  _exit(kExitFailure);
}

QString displayName() {
  for (const char* variable : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}) {
    if (!qEnvironmentVariableIsEmpty(variable)) return qEnvironmentVariable(variable);
  }
  return {};
}

// Asks for the context that the 3D views need.
void checkOpenGl() {
  QSurfaceFormat format;
  format.setRenderableType(QSurfaceFormat::OpenGL);
  format.setVersion(3, 2);
  format.setProfile(QSurfaceFormat::CoreProfile);
  QOffscreenSurface surface;
  QOpenGLContext context;
  context.setFormat(format);
  if (!context.create() || context.format().version() < format.version()) return;
  surface.setFormat(context.format());
  surface.create();
  if (!context.makeCurrent(&surface)) return;
  report("opengl",
         QString("%1.%2").arg(context.format().majorVersion()).arg(context.format().minorVersion()));
  report("renderer", reinterpret_cast<const char*>(context.functions()->glGetString(GL_RENDERER)));
}

}  // namespace

int checkGraphics(char* program) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  report("qt", qVersion());
  std::optional<PrivateDisplay> display;
  if (hasDisplay()) {
    report("display", displayName());
  } else {
    display.emplace();
  }
  qInstallMessageHandler(endIfFatal);
  int argument_count = 1;
  const QGuiApplication application(argument_count, &program);
  report("platform", QGuiApplication::platformName());
  report("fonts", QString::number(QFontDatabase::families().size()));
  checkOpenGl();
  return kExitDone;
}

}  // namespace spikehelm::view
