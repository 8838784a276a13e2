//VTK::System::Dec
// A faint thread that takes on the colour of the areas at its ends as they grow active.
//VTK::Output::Dec
//VTK::CustomUniforms::Dec
#include "ramp.glsl"

in vec4 ribbon;
in float excess;

const vec3 kResting = vec3(0.50, 0.57, 0.70);

void main() {
  float strength = ribbon.z;
  float activity = smoothstep(0.35, 0.9, excess);
  float opacity = (0.3 + 0.25 * strength + 0.4 * activity) * (1.0 - abs(ribbon.x));
  gl_FragData[0] = vec4(mix(kResting, ramp(ribbon.w), activity), opacity);
}
