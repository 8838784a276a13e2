//VTK::System::Dec
// A faint track with darts that point at the receiver. They take each colour as often as its bytes occur.
//VTK::Output::Dec
//VTK::CustomUniforms::Dec

in vec4 ribbon;

const float kGolden = 0.618034;  // its multiples fill the unit interval evenly, even a few of them
const float kDart = 0.62;        // of the distance between two darts

void main() {
  float across = abs(ribbon.x);
  float pixel = fwidth(ribbon.x);
  float behind = fract(-ribbon.y) / kDart;  // 0 at a dart's tip, 1 at its tail
  float half_width = min(behind * 3.0, 1.0) * (1.0 - pixel);
  float dart = clamp((half_width - across) / pixel + 0.5, 0.0, 1.0) * (1.0 - smoothstep(0.35, 1.0, behind));
  float track = 0.3 * clamp((0.3 - across) / pixel + 0.5, 0.0, 1.0);

  float lot = fract(floor(-ribbon.y) * kGolden);
  vec3 color = lot < ribbon.z ? usefulColor : lot < ribbon.w ? unneededColor : paddingColor;
  float opacity = dart + track * (1.0 - dart);
  gl_FragData[0] = vec4(mix(trackColor, color, dart / max(opacity, 1e-4)), opacity);
}
