//VTK::System::Dec
// An area's column is a stack of quads that face the camera: its glow, then its layers from the bottom up.
//VTK::CustomUniforms::Dec
#include "ramp.glsl"
uniform mat4 MCDCMatrix;

in vec4 vertexMC;
// xy: right and down from the middle of the layer's top, in the column's radii; z: the level of activity,
// negative with no neurons; w: the layer's thickness, negative for the glow, whose xy run from -1 to 1
in vec4 shape;

out vec4 slab;
flat out vec3 color;  // the ramp is slow in software, so it is not read for each pixel
out float flattening;

void main() {
  color = ramp(shape.z);
  slab = shape;
  flattening = tilt;
  gl_Position = MCDCMatrix * vertexMC;
  // The quads come sorted, and each lies in front of the one before.
  gl_Position.z = -1e-5 * float(gl_VertexID / 4) * gl_Position.w;
}
