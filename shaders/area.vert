//VTK::System::Dec
// Spreads the four corners of an area's quad around its centre, facing the camera.
//VTK::CustomUniforms::Dec
uniform mat4 MCDCMatrix;

in vec4 vertexMC;  // the centre plus shape.xy, because VTK drops a quad whose corners coincide
in vec4 shape;     // xy: which corner; z: the radius in clip space; w: the level of activity

out vec2 offset;  // from the centre, in radii
out float level;
out float activity;  // how far the level is from `rest`, that of a value of 0

const float kGlowRadii = 2.4;

void main() {
  offset = shape.xy * kGlowRadii;
  level = shape.w;
  activity = abs(level - rest) / (1.0 - rest);
  gl_Position = MCDCMatrix * (vertexMC - vec4(shape.xy, 0.0, 0.0));
  gl_Position.xy += offset * shape.z * vec2(1.0 / aspect, 1.0);
  // The quads come sorted. Each lies in front of the one before, so that no glow hides a later ball.
  gl_Position.z = -1e-5 * float(gl_VertexID / 4) * gl_Position.w;
}
