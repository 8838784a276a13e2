//VTK::System::Dec
// Shades a quad as a ball with a glow that grows with its activity.
//VTK::Output::Dec
//VTK::CustomUniforms::Dec
#include "ramp.glsl"

in vec2 offset;
in float level;
in float activity;

const float kGlowRadii = 2.4;
const vec3 kLight = vec3(-0.36, 0.48, 0.8);

void main() {
  vec3 color = ramp(level);
  float radii = length(offset);
  vec3 normal = vec3(offset, sqrt(max(1.0 - radii * radii, 0.0)));
  float lit = max(dot(normal, kLight), 0.0);

  // The shading is mild, so that the colour can be read off the bar. The rim keeps a silent area visible.
  vec3 ball = color * (0.62 + 0.42 * lit) + 0.22 * pow(lit, 40.0);
  ball += vec3(0.20, 0.23, 0.30) * pow(1.0 - normal.z, 2.5);

  float fade = clamp((kGlowRadii - radii) / (kGlowRadii - 1.0), 0.0, 1.0);
  float glow = 0.6 * activity * activity * fade * fade * fade;
  float inside = clamp((1.0 - radii) / fwidth(radii) + 0.5, 0.0, 1.0);
  gl_FragData[0] = vec4(mix(color, ball, inside), mix(glow, 1.0, inside));
}
