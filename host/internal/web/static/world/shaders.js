// Colours are linear until finish. The sea has no triangles: it is drawn over whatever lies under it.

import { TABLE_WIDTH } from "./table.js";

export const MOST_RINGS = 6;

const HEAD = `#version 300 es
precision highp float;
precision highp int;
precision highp usampler2D;
precision highp sampler2DShadow;
uniform mat4 lens;
uniform vec3 eye, sun;
`;

const AIR = `
uniform float water, haze;
out vec4 pixel;
const vec3 HORIZON = vec3(0.70, 0.80, 0.90), ZENITH = vec3(0.16, 0.36, 0.76), DEEP = vec3(0.018, 0.13, 0.22);

vec3 sky(vec3 ray) {
  float low = 1.0 - clamp(ray.z, 0.0, 1.0), glare = max(dot(ray, sun), 0.0);
  low *= low;
  glare *= glare; glare *= glare; glare *= glare;
  return mix(ZENITH, HORIZON, low * low) + vec3(0.30, 0.24, 0.14) * glare;
}

vec3 hazy(vec3 colour, float away) {
  float thick = away * haze;
  return mix(HORIZON, colour, 1.0 / (1.0 + thick * thick));
}

vec3 sea(vec3 ray, float away) {
  vec2 at = eye.xy + ray.xy * away;
  vec2 swell = sin(vec2(dot(at, vec2(0.9, 0.5)), dot(at, vec2(-0.6, 1.1))) + 1.7 * sin(at.yx * vec2(0.23, 0.31)));
  vec3 bounced = reflect(ray, normalize(vec3(swell * 0.035 / (1.0 + away * away * 0.0003), 1.0)));
  float grazing = 1.0 - abs(bounced.z);
  grazing *= grazing;
  return mix(DEEP, sky(bounced), 0.06 + 0.6 * grazing * grazing);
}

vec4 finish(vec3 colour, float opacity) {
  return vec4(pow(colour / (1.0 + 0.16 * colour), vec3(1.0 / 2.2)), opacity);
}
`;

const SURFACE = `${AIR}
uniform sampler2DShadow shadows;
uniform sampler2D drape;
uniform mat4 sunLens;
uniform float shadowTexel;
uniform vec4 drapeArea, rings[${MOST_RINGS}];
uniform int ringCount;

float sunlight(vec3 at, vec3 normal) {
  vec3 p = (sunLens * vec4(at + (normal * 1.8 + sun) * shadowTexel, 1.0)).xyz;
  float inside = smoothstep(1.0, 0.85, max(abs(p.x), abs(p.y)));
  p = p * 0.5 + 0.5;
  vec3 tap = vec3(0.85, -0.35, 0.0) / float(textureSize(shadows, 0).x), across = vec3(-tap.y, tap.x, 0.0);
  float lit = texture(shadows, p + tap) + texture(shadows, p - tap) + texture(shadows, p + across) + texture(shadows, p - across);
  return mix(1.0, lit / 4.0, p.z < 1.0 ? inside : 0.0);
}

vec4 shade(vec3 albedo, float opacity, vec3 at, vec3 normal) {
  float away = distance(at, eye);
  vec3 ray = (at - eye) / away;
  vec3 ambient = mix(vec3(0.20, 0.19, 0.16), vec3(0.36, 0.43, 0.55), 0.5 + 0.5 * normal.z) + 0.07 * max(-dot(normal, ray), 0.0);
  vec3 colour = albedo * (ambient + vec3(1.0, 0.90, 0.74) * max(dot(normal, sun), 0.0) * sunlight(at, normal));
  if (eye.z < water) {
    colour = mix(DEEP, colour * vec3(0.6, 0.9, 1.0), exp(-0.03 * away));
  } else if (at.z < water) {
    float depth = water - at.z;
    colour = mix(sea(ray, (water - eye.z) / ray.z), colour * vec3(0.45, 0.82, 0.85), 0.8 * exp(-0.3 * depth));
    colour += 0.22 * smoothstep(0.12, 0.0, depth);
    away = (water - eye.z) / ray.z;
  }
  if (drapeArea.z > 0.0) {
    vec2 uv = (at.xy - drapeArea.xy) / drapeArea.zw;
    vec4 over = textureLod(drape, uv, 0.0);
    if (all(lessThan(abs(uv - 0.5), vec2(0.4999)))) colour = mix(colour, over.rgb * over.rgb, over.a);
  }
  for (int i = 0; i < ringCount; i++) {
    float beyond = distance(at, rings[i].xyz) - rings[i].w;
    float line = smoothstep(0.003 * away + 0.03, 0.001 * away, abs(beyond));
    colour = mix(colour, vec3(0.75, 0.35, 1.0), max(line, beyond < 0.0 ? 0.12 / float(ringCount) : 0.0));
  }
  return finish(hazy(colour, away), opacity);
}
`;

const PART_VERTEX = `
uniform usampler2D list, vertices, parts, poses;
uniform int first, size;
uniform bool clearFaces;
uniform float pixelsPerMetre;
out vec3 place, facing;
flat out vec4 paint;

uvec4 texel(usampler2D table, uint at) {
  return texelFetch(table, ivec2(at % ${TABLE_WIDTH}u, at / ${TABLE_WIDTH}u), 0);
}
vec3 turned(vec4 q, vec3 v) { return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }
vec4 bytes(uint word) { return vec4(uvec4(word, word >> 8, word >> 16, word >> 24) & 255u) / 255.0; }

void main() {
  int member = gl_VertexID / size;
  uint corner = uint(gl_VertexID - member * size);
  uvec4 entry = texel(list, uint(first + member));
  uvec4 offset = texel(parts, 5u * entry.x), scale = texel(parts, 5u * entry.x + 2u), pose = texel(poses, 2u * offset.w);
  vec4 rotation = uintBitsToFloat(texel(poses, 2u * offset.w + 1u));
  vec3 local = uintBitsToFloat(offset.xyz), sides = max(uintBitsToFloat(scale.xyz), 0.001);
  uint colour = scale.w;
#ifndef DOT
  uvec4 vertex = texel(vertices, entry.y + min(corner, entry.z - 1u));
  vec4 own = uintBitsToFloat(texel(parts, 5u * entry.x + 1u));
  local += turned(own, uintBitsToFloat(vertex.xyz) * sides);
  uint face = (vertex.w >> 24) - 1u;
  if (face < 8u) colour = texel(parts, 5u * entry.x + 3u + face / 4u)[face % 4u];
  vec3 normal = vec3(ivec3(uvec3(vertex.w << 24, vertex.w << 16, vertex.w << 8)) >> 24);
  facing = turned(rotation, turned(own, normalize(normal / sides)));
#endif
  place = uintBitsToFloat(pose.xyz) + turned(rotation, local);
  gl_Position = lens * vec4(place, 1.0);
  vec4 tint = bytes(pose.w);
  paint = bytes(colour);
  paint.rgb = mix(paint.rgb, tint.rgb, tint.a);
  paint.rgb = 0.012 + 0.84 * paint.rgb * paint.rgb * (0.75 + 0.25 * paint.rgb);
#ifdef DOT
  facing = normalize(eye - place) + vec3(0.0, 0.0, 0.4);
  gl_PointSize = clamp(sqrt(dot(sides, sides.yzx) * 0.4) * pixelsPerMetre / gl_Position.w, 1.0, 24.0);
#else
  if (corner >= entry.z || paint.a == 0.0 || (paint.a < 1.0) != clearFaces) gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
#endif
}`;

const PART_FRAGMENT = `${SURFACE}
in vec3 place, facing;
flat in vec4 paint;
void main() { pixel = shade(paint.rgb, paint.a, place, normalize(facing)); }`;

const LAND_VERTEX = `
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
uniform vec3 corner;
out vec3 place, facing;
void main() {
  place = position + corner;
  facing = normal;
  gl_Position = lens * vec4(place, 1.0);
}`;

const LAND_FRAGMENT = `${SURFACE}
uniform sampler2D grain;
in vec3 place, facing;
void main() {
  vec3 normal = normalize(facing);
  float broad = texture(grain, mat2(0.8, 0.6, -0.6, 0.8) * place.xy / 900.0).r, fine = texture(grain, (place.xy + place.z) / 40.0).r;
  float above = place.z - water + 0.3 * broad;
  vec3 ground = mix(vec3(0.13, 0.23, 0.075), vec3(0.22, 0.29, 0.10), clamp(0.6 * broad + above / 60.0, 0.0, 1.0));
  ground = mix(vec3(0.52, 0.45, 0.30), ground, smoothstep(0.3, 0.95, above));
  ground = mix(ground, vec3(0.25, 0.20, 0.13), smoothstep(0.80, 0.58, normal.z));
  pixel = shade(ground * (0.93 + 0.14 * fine), 1.0, place, normal);
}`;

const SKY_VERTEX = `
uniform vec3 forward, right, up;
out vec3 towards;
void main() {
  vec2 at = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
  towards = forward + right * at.x + up * at.y;
  gl_Position = vec4(at, 1.0, 1.0);
}`;

const SKY_FRAGMENT = `${AIR}
in vec3 towards;
void main() {
  vec3 ray = normalize(towards), colour = DEEP;
  if (eye.z >= water) {
    float away = (water - eye.z) / min(ray.z, -0.00001);
    colour = ray.z < 0.0 ? hazy(sea(ray, away), away) : sky(ray) + 3.0 * smoothstep(0.9994, 0.9997, dot(ray, sun));
  }
  pixel = finish(colour, 1.0);
}`;

/** The vertex and the fragment shader of each program. */
export const SOURCES = {
  part: [HEAD + PART_VERTEX, HEAD + PART_FRAGMENT],
  dot: [`${HEAD}#define DOT\n${PART_VERTEX}`, HEAD + PART_FRAGMENT],
  shadow: [HEAD + PART_VERTEX, `${HEAD}void main() {}`],
  land: [HEAD + LAND_VERTEX, HEAD + LAND_FRAGMENT],
  sky: [HEAD + SKY_VERTEX, HEAD + SKY_FRAGMENT],
};
