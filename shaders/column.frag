//VTK::System::Dec
// Shades a quad as part of a disc seen from the side and above, or as the glow around a column.
//VTK::Output::Dec
//VTK::CustomUniforms::Dec

in vec4 slab;
flat in vec3 color;
in float flattening;  // the height of a disc's top over its width

void main() {
  float pixel = fwidth(slab.x);
  if (slab.w < 0.0) {
    float fade = max(1.0 - length(slab.xy), 0.0);
    gl_FragData[0] = vec4(color, smoothstep(0.5, 0.85, slab.z) * fade * fade * 1.3);
    return;
  }

  float facing = sqrt(max(1.0 - slab.x * slab.x, 0.0));
  float bulge = flattening * facing;
  float inside = min(1.0 - abs(slab.x), min(slab.y + bulge, slab.w + bulge - slab.y)) / pixel;
  float on_side = clamp((slab.y - bulge) / pixel + 0.5, 0.0, 1.0);

  // The shading is mild, so that the colour can be read off the bar. The rim keeps a silent layer visible,
  // and parts an active one from those behind it.
  vec3 body = mix(color + 0.1, color * (0.72 + 0.28 * facing), on_side);
  float rim = clamp(1.5 - inside, 0.0, 1.0);
  body = mix(body, mix(rimColor, 0.3 * color, smoothstep(0.1, 0.35, slab.z)), slab.z < 0.0 ? 1.0 : 0.7 * rim);
  float filled = slab.z < 0.0 ? 0.7 * rim : 1.0;
  gl_FragData[0] = vec4(body, filled * clamp(inside + 0.5, 0.0, 1.0));
}
