// The colour of a level from 0 to 1. VTK declares rampStops, eleven even samples of the colour bar's map.
vec3 ramp(float level) {
  float at = clamp(level, 0.0, 1.0) * 10.0;
  int below = min(int(at), 9);
  return mix(rampStops[below], rampStops[below + 1], at - float(below));
}
