//VTK::System::Dec
// A projection is a ribbon from one area to another, along which pulses travel.
//VTK::CustomUniforms::Dec
#include "ramp.glsl"
uniform mat4 MCDCMatrix;

in vec4 vertexMC;
in vec4 shape;  // x: across, -1 to 1; y: along, in pulses; z: strength; w: the level of activity at the source

out vec4 ribbon;
flat out vec3 color;  // the ramp is slow in software, so it is not read for each pixel

void main() {
  color = ramp(shape.w);
  ribbon = shape - vec4(0.0, travelled, 0.0, 0.0);
  gl_Position = MCDCMatrix * vertexMC;
  gl_Position.z = (0.5 - 1e-5 * float(gl_VertexID / 4)) * gl_Position.w;  // behind every area
}
