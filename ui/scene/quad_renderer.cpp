#include "ui/scene/quad_renderer.h"

#include <vtkActor.h>
#include <vtkCamera.h>
#include <vtkCellArray.h>
#include <vtkCommand.h>
#include <vtkFloatArray.h>
#include <vtkGenericOpenGLRenderWindow.h>
#include <vtkNew.h>
#include <vtkOpenGLPolyDataMapper.h>
#include <vtkOpenGLVertexBufferObject.h>
#include <vtkPointData.h>
#include <vtkPoints.h>
#include <vtkPolyData.h>
#include <vtkProperty.h>
#include <vtkRenderer.h>
#include <vtkShaderProperty.h>
#include <vtkUniforms.h>
#include <vtkUnsignedCharArray.h>

#include <QFile>
#include <QOffscreenSurface>
#include <QOpenGLContext>
#include <QtMath>
#include <deque>

#include "ui/plot/theme.h"

// Q_INIT_RESOURCE works only outside namespaces.
static void loadShaderResources() { Q_INIT_RESOURCE(shaders); }

namespace spikehelm::ui {
namespace {

constexpr int kRampStops = 11;  // as in shaders/ramp.glsl

QByteArray shaderText(const QString& name) {
  QFile file(":/shaders/" + name);
  file.open(QIODevice::ReadOnly);
  QByteArray code = file.readAll();
  const QByteArray include = "#include \"ramp.glsl\"";
  return code.contains(include) ? code.replace(include, shaderText("ramp.glsl")) : code;
}

// One actor made of quads.
class Quads {
 public:
  Quads(vtkRenderer* renderer, const QString& shader) {
    mesh_->SetPoints(points_);
    mesh_->SetPolys(cells_);
    mapper_->SetInputData(mesh_);
    mapper_->ScalarVisibilityOff();
    mapper_->SetVBOShiftScaleMethod(vtkOpenGLVertexBufferObject::DISABLE_SHIFT_SCALE);
    shape_->SetName("shape");
    shape_->SetNumberOfComponents(4);
    mesh_->GetPointData()->AddArray(shape_);
    mapper_->MapDataArrayToVertexAttribute("shape", "shape", vtkDataObject::FIELD_ASSOCIATION_POINTS, -1);
    actor_->SetMapper(mapper_);
    actor_->GetProperty()->LightingOff();
    actor_->GetShaderProperty()->SetVertexShaderCode(shaderText(shader + ".vert").constData());
    actor_->GetShaderProperty()->SetFragmentShaderCode(shaderText(shader + ".frag").constData());
    renderer->AddActor(actor_);
  }

  vtkShaderProperty* shaders() { return actor_->GetShaderProperty(); }

  void set(const std::vector<Corner>& corners) {
    points_->Reset();
    cells_->Reset();
    shape_->Reset();
    for (const auto& [at, shape] : corners) {
      const vtkIdType last = points_->InsertNextPoint(at.x(), at.y(), at.z());
      shape_->InsertNextTypedTuple(shape.data());
      if (last % 4 == 3) cells_->InsertNextCell({last - 3, last - 2, last - 1, last});
    }
    points_->Modified();
    cells_->Modified();
    shape_->Modified();
    actor_->SetVisibility(!corners.empty());
  }

 private:
  vtkNew<vtkPoints> points_;
  vtkNew<vtkCellArray> cells_;
  vtkNew<vtkFloatArray> shape_;
  vtkNew<vtkPolyData> mesh_;
  vtkNew<vtkOpenGLPolyDataMapper> mapper_;
  vtkNew<vtkActor> actor_;
};

// All views draw through one context, since a new one takes tens of milliseconds to start and to compile
// VTK's own shaders.
class SharedWindow {
 public:
  static std::shared_ptr<SharedWindow> get() {
    static std::weak_ptr<SharedWindow> present;
    std::shared_ptr<SharedWindow> window = present.lock();
    if (!window) present = window = std::make_shared<SharedWindow>();
    return window;
  }

  SharedWindow() {
    QSurfaceFormat format;
    format.setRenderableType(QSurfaceFormat::OpenGL);
    format.setVersion(3, 2);
    format.setProfile(QSurfaceFormat::CoreProfile);
    context_.setFormat(format);
    if (!context_.create() || context_.format().version() < qMakePair(3, 2)) return;
    surface_.setFormat(context_.format());
    surface_.create();
    usable_ = context_.makeCurrent(&surface_);
    if (!usable_) return;

    window_->SetMultiSamples(0);  // the shaders smooth their own edges
    window_->SetFrameBlitModeToNoBlit();
    window_->AddObserver(vtkCommand::WindowIsCurrentEvent, this, &SharedWindow::answerIsCurrent);
    window_->AddObserver(vtkCommand::ErrorEvent, this, &SharedWindow::giveUp);
    window_->SetReadyForRendering(true);
    window_->SetMapped(1);
    window_->OpenGLInitContext();
    if (usable_) window_->OpenGLInit();
  }

  ~SharedWindow() {
    if (makeCurrent()) window_->Finalize();
    window_->SetReadyForRendering(false);
    window_->RemoveAllObservers();
  }

  QImage render(vtkRenderer* renderer, QSize pixels) {
    if (!makeCurrent()) return {};
    if (window_->HasRenderer(renderer) == 0) window_->AddRenderer(renderer);
    window_->SetSize(pixels.width(), pixels.height());
    renderer->DrawOn();
    window_->Render();
    renderer->DrawOff();
    window_->GetRGBACharPixelData(0, 0, pixels.width() - 1, pixels.height() - 1, 1, readback_);
    if (!usable_) return {};
    return QImage(readback_->GetPointer(0), pixels.width(), pixels.height(), QImage::Format_RGBX8888)
        .convertToFormat(QImage::Format_RGB32)
        .mirrored();
  }

  void forget(vtkRenderer* renderer) {
    if (window_->HasRenderer(renderer) != 0 && context_.makeCurrent(&surface_))
      window_->RemoveRenderer(renderer);
  }

 private:
  bool makeCurrent() { return usable_ && context_.makeCurrent(&surface_); }
  void answerIsCurrent(vtkObject* /*caller*/, unsigned long /*event*/, void* answer) {
    *static_cast<bool*>(answer) = QOpenGLContext::currentContext() == &context_;
  }
  void giveUp() { usable_ = false; }

  QOffscreenSurface surface_;
  QOpenGLContext context_;
  bool usable_ = false;
  vtkNew<vtkGenericOpenGLRenderWindow> window_;
  vtkNew<vtkUnsignedCharArray> readback_;
};

}  // namespace

class QuadRenderer::Parts {
 public:
  explicit Parts(const QStringList& shaders) {
    for (const QString& shader : shaders) layers_.emplace_back(renderer_, shader);
  }

  ~Parts() { window_->forget(renderer_); }

  Quads& layer(size_t index) { return layers_[index]; }

  QImage render(const Orbit& orbit, QSize pixels) {
    aim(orbit);
    const QColor& background = theme().panel;
    renderer_->SetBackground(background.redF(), background.greenF(), background.blueF());
    return window_->render(renderer_, pixels);
  }

 private:
  void aim(const Orbit& orbit) {
    const QVector3D eye = orbit.eye();
    const QVector3D up = orbit.turn().transposed().map(QVector3D(0, 1, 0));
    vtkCamera* camera = renderer_->GetActiveCamera();
    camera->SetFocalPoint(0, 0, 0);
    camera->SetPosition(eye.x(), eye.y(), eye.z());
    camera->SetViewUp(up.x(), up.y(), up.z());
    camera->SetViewAngle(2 * qRadiansToDegrees(std::atan(orbit.half_height / Orbit::kDistance)));
    camera->SetClippingRange(Orbit::kDistance - 2, Orbit::kDistance + 2);
  }

  std::shared_ptr<SharedWindow> window_ = SharedWindow::get();
  vtkNew<vtkRenderer> renderer_;
  std::deque<Quads> layers_;
};

QuadRenderer::QuadRenderer(const QStringList& shaders) {
  loadShaderResources();
  parts_ = std::make_unique<Parts>(shaders);
}

QuadRenderer::~QuadRenderer() = default;

void QuadRenderer::setQuads(size_t layer, const std::vector<Corner>& corners) {
  parts_->layer(layer).set(corners);
}

void QuadRenderer::setVertexNumber(size_t layer, const char* name, float value) {
  parts_->layer(layer).shaders()->GetVertexCustomUniforms()->SetUniformf(name, value);
}

void QuadRenderer::setColor(size_t layer, const char* name, const QColor& color) {
  const std::array rgb = {color.redF(), color.greenF(), color.blueF()};
  parts_->layer(layer).shaders()->GetFragmentCustomUniforms()->SetUniform3f(name, rgb.data());
}

void QuadRenderer::setRamp(size_t layer, ColorMap map) {
  float ramp[kRampStops][3];
  for (int i = 0; i < kRampStops; ++i) {
    QColor(colorAt(map, i / (kRampStops - 1.0))).getRgbF(&ramp[i][0], &ramp[i][1], &ramp[i][2]);
  }
  vtkShaderProperty* shaders = parts_->layer(layer).shaders();
  for (vtkUniforms* uniforms : {shaders->GetVertexCustomUniforms(), shaders->GetFragmentCustomUniforms()})
    uniforms->SetUniform3fv("rampStops", kRampStops, ramp);
}

QImage QuadRenderer::render(const Orbit& orbit, QSize pixels) { return parts_->render(orbit, pixels); }

}  // namespace spikehelm::ui
