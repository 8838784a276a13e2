//VTK::System::Dec
// A pathway is a ribbon between two areas.
//VTK::CustomUniforms::Dec
uniform mat4 MCDCMatrix;

in vec4 vertexMC;
in vec4 shape;  // x: across, -1 to 1; y: along, 0 to 1; z: strength; w: the level of activity at this end

out vec4 ribbon;
out float excess;  // how far the level is from `rest`, that of a value of 0

void main() {
  ribbon = shape;
  excess = abs(shape.w - rest) / (1.0 - rest);
  gl_Position = MCDCMatrix * vertexMC;
  gl_Position.z = (0.5 - 1e-5 * float(gl_VertexID / 4)) * gl_Position.w;  // behind every area
}
