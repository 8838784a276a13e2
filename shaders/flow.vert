//VTK::System::Dec
// A flow is an arched ribbon from one rank to another, along which darts travel.
//VTK::CustomUniforms::Dec
uniform mat4 MCDCMatrix;

in vec4 vertexMC;
in vec4 shape;  // x: across, -1 to 1; y: along, in darts; zw: the shares at which useful bytes and spikes end

out vec4 ribbon;

void main() {
  ribbon = shape - vec4(0.0, travelled, 0.0, 0.0);
  gl_Position = MCDCMatrix * vertexMC;
  // Behind every ball. The quads come sorted, and each lies in front of the one before.
  gl_Position.z = (0.5 - 1e-5 * float(gl_VertexID / 4)) * gl_Position.w;
}
