//VTK::System::Dec
// A thread with comets that head for the target. They grow with the source's rate, and a silent one sends none.
//VTK::Output::Dec
//VTK::CustomUniforms::Dec

in vec4 ribbon;
flat in vec3 color;

void main() {
  float across = abs(ribbon.x);
  float pixel = fwidth(ribbon.x);
  float activity = smoothstep(0.0, 0.9, ribbon.w);
  float behind = fract(-ribbon.y) / (0.15 + 0.5 * activity);  // 0 at a comet's head, 1 at its tail
  float half_width = activity * (1.0 - pixel) * min(sqrt(behind * 6.0), 1.15 - behind);
  float comet = clamp((half_width - across) / pixel + 0.5, 0.0, 1.0) * (1.0 - smoothstep(0.4, 1.0, behind));
  comet *= min(4.0 * activity, 1.0);
  float thread = (0.25 + 0.25 * ribbon.z) * clamp((0.12 + 0.1 * ribbon.z - across) / pixel + 0.5, 0.0, 1.0);

  float opacity = comet + thread * (1.0 - comet);
  gl_FragData[0] = vec4(mix(threadColor, color, comet / max(opacity, 1e-4)), opacity);
}
