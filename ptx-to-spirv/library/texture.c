// Texture sampling, with the arithmetic that NVIDIA's texture units show: docs/textures.md describes it.

#include "blend.h"
#include "texture.h"

// What a kernel gets: floats, or integers if the format has them.
typedef struct {
  u32 channel[4];
} Texel;

// What an instruction asks for.
typedef struct {
  int axes;  // A line is a plane that is read at y = 0.
  bool on_cube;
  f32x4 coordinates;
  u32 slice;
  u32 offsets;  // A byte for each axis.
} Request;

// Routines that many others share. The translator decides whether to inline them.
#define SHARED_ROUTINE __attribute__((noinline))

INLINE float floor(float x) { return __nvvm_floor_ftz_f(x); }
INLINE float lesser(float a, float b) { return __nvvm_fmin_ftz_f(a, b); }
INLINE float greater(float a, float b) { return __nvvm_fmax_ftz_f(a, b); }
INLINE float limit(float x, float least, float most) { return lesser(greater(x, least), most); }
INLINE float reciprocal(float x) { return __nvvm_rcp_approx_ftz_f(x); }
INLINE float abs(float x) { return __builtin_fabsf(x); }

// NaN and subnormal numbers count as zero.
INLINE float ordinary(float x) { return abs(x) >= 0x1p-126f ? x : 0; }

// ---- Texels ----

// The shared routines take a format as a vector, which is passed in registers.
INLINE u32x4 as_words(Format format) { return __builtin_bit_cast(u32x4, format); }

// The stored channels at an address.
INLINE u32x4 load(Format format, u64 address) {
  u32x4 raw = {};
  if (format.texel_bytes == 16) raw = *(const GLOBAL u32x4 *)address;
  else if (format.texel_bytes == 8) raw.xy = *(const GLOBAL u32x2 *)address;
  else raw.x = *(const GLOBAL u32 *)(address & -4) >> 8 * (address & 3) & ~0u >> (32 - 8 * format.texel_bytes);
  if (format.channel_bits == 8) raw = (u32x4){raw.x, raw.x >> 8, raw.x >> 16, raw.x >> 24} & 0xff;
  if (format.channel_bits == 16) raw = (u32x4){raw.x, raw.x >> 16, raw.y, raw.y >> 16} & 0xffff;
  return raw;
}

// The texel at an address, or the border for null, as what is blended: floats, which hold a normalised
// format's integers exactly. The formats that are read as integers stay integers.
SHARED_ROUTINE u32x4 read_texel(Texture t, u32x4 words, u64 address, u32 place_in_block) {
  Format format = __builtin_bit_cast(Format, words);
  u32x4 texel = !address                   ? t->border
                : packing(format) == PLAIN ? load(format, address)
                                           : unpack(t, words, address, place_in_block);
  if (format.encoding == FLOAT) {
    if (format.channel_bits == 16) EACH(c, 4) texel[c] = as_bits(__builtin_bit_cast(_Float16, (u16)texel[c]));
    return texel;
  }
  u32 spare = format.encoding == SIGNED || format.encoding == SNORM ? 32 - format.channel_bits : 0;
  i32x4 numbers = (i32x4)(texel << spare) >> (int)spare;
  if (format.flags & SRGB) {
    // The last of two or four channels is alpha, which is linear already.
    texel = (u32x4){curve(t)[numbers.x], curve(t)[numbers.y], curve(t)[numbers.z], as_bits(numbers.w)};
    if (format.texel_bytes == 2) texel.y = as_bits(numbers.y);
    return texel;
  }
  if (format.encoding >= UNORM) EACH(c, 4) numbers[c] = as_bits(numbers[c]);
  return (u32x4)numbers;
}

// To the nearest half float, with ties away from zero. A conversion would need a rounding mode for the whole kernel,
// under which some drivers make every approximate quotient exact.
INLINE u32 round_to_half(u32 bits) {
  enum { LEAST_NORMAL_EXPONENT = 113, LEAST = 103 << 23, TOO_LARGE = 143 << 23 };
  if ((bits & INFINITE) == INFINITE) return bits & 0xffffe000;
  u32 size = bits & 0x7fffffff, step = 0x2000 << clamp(LEAST_NORMAL_EXPONENT - (int)(size >> 23), 0, 10);
  u32 rounded = size >= LEAST ? (size + step / 2) & -step : size >= LEAST - (1 << 23) ? LEAST : 0;
  return (bits ^ size) | (rounded < TOO_LARGE ? rounded : INFINITE);
}

// From a blend of what `read_texel` gives, to what the kernel gets.
SHARED_ROUTINE u32x4 finish_texel(u32x4 words, u32x4 sum) {
  Format format = __builtin_bit_cast(Format, words);
  bool filtered = format.flags & (LINEAR | LINEAR_LEVELS);
  u32x4 result = sum;
  if (format.encoding >= UNORM) {
    // A blend is widened or rounded to 16 bits. The two products then make an exact division by its range.
    bool is_signed = format.encoding == SNORM, widens = format.channel_bits == 8 && (filtered || !is_signed);
    int most = !is_signed ? 65535 : format.channel_bits == 8 && !filtered ? 127 : 32767;
    float high = !is_signed ? 0x1p-16f : most == 127 ? 0x1p-7f : 0x1p-15f;
    float low = !is_signed ? 0x1p-16f / 65535 : most == 127 ? 0x1p-7f / 127 : 0x1p-15f / 32767;
    EACH(c, 4) {
      int fixed = mul(as_float(sum[c]), ONE), rounded = (fixed + ONE / 2) >> 8;
      int widened = fixed + (is_signed ? (fixed + (fixed >> 12 << 4) + 64) >> 7 : rounded);
      float steps = max(widens ? widened : rounded, -most);
      result[c] = as_bits(add(mul(steps, high), mul(steps, low)));
      if (packing(format) == RGB10_A2 && !filtered && c < 3) {
        result[c] = as_bits(add(mul(rounded >> 6, 0x1p-10f), mul(rounded >> 6, 0x1p-10f / 1023)));
      }
    }
  }
  bool is_half = format.encoding == FLOAT && format.channel_bits == 16;
  if (format.flags & SRGB || (is_half && filtered)) {
    EACH(c, 4) result[c] = is_half || is_srgb_colour(format, c) ? round_to_half(sum[c]) : result[c];
  }
  if (packing(format) != PLAIN && format.flags & OPAQUE) result.w = as_bits(1);
  return result;
}

// A position with a negative part is in the border.
INLINE u32x4 read(Texture t, Format format, Level level, i32x4 at) {
  bool in_blocks = packing(format) >= BC1;
  u32 shift = in_blocks ? 2 : 0, bytes = in_blocks ? block_bytes(packing(format)) : format.texel_bytes;
  u64 address = row_address(level, at.y >> shift, at.z) + (u32)(at.x >> shift) * bytes;
  u32 place_in_block = in_blocks ? (at.y & 3) * 4 + (at.x & 3) : 0;
  return read_texel(t, as_words(format), (at.x | at.y | at.z) < 0 ? 0 : address, place_in_block);
}

INLINE Texel finish(Format format, u32x4 sum) {
  u32x4 result = finish_texel(as_words(format), sum);
  return (Texel){{result.x, result.y, result.z, result.w}};
}

// ---- Coordinates ----

// The texels on either side of a sample, along each axis.
typedef struct {
  i32x4 near, far;
  i32x4 fraction;  // The far one's share.
} Footprint;

INLINE int offset(Request request, int axis) { return (signed char)(request.offsets >> 8 * axis); }

// A coordinate in halves of 1 / ONE of a texel, rounded down. The modes that repeat fold it into one period.
INLINE int position(Format format, enum AddressMode mode, float x, int size) {
  if (!(format.flags & NORMALISED)) return floor(mul(limit(x, -64, 1 << 20), 2 * ONE));
  float reach = size > 64 ? 2 : 64;
  x = mode < WRAP ? limit(x, -reach, reach) : abs(x) < 0x1p24f ? mad(__nvvm_trunc_ftz_f(mul(x, .5f)), -2, x) : 0;
  // Only the largest textures get all 23 bits of this fraction.
  int fixed = (int)floor(mul(x, 1 << 23)) & (size > 16384 ? -1 : size > 8192 ? -2 : -4);
  if (mode >= WRAP) fixed &= (mode == WRAP ? 1 << 23 : 2 << 23) - 1;
  return (long long)fixed * size >> 14;
}

// The texel that an index stands for, or -1 for the border. Only an offset moves it far out of its period.
INLINE int texel_at(enum AddressMode mode, int index, int size, bool has_offset) {
  if (has_offset && mode >= WRAP) index = (u32)(index + 64 * size) % (mode == WRAP ? size : 2 * size);
  if (mode == MIRROR) index = min(index, 2 * size - 1 - index);
  int nearest = clamp(index, 0, size - 1);
  return index == nearest || mode == CLAMP || mode == MIRROR ? nearest : mode == WRAP ? size - 1 - nearest : -1;
}

INLINE bool is_seamless(Format format, Request request) { return request.on_cube && format.flags & SEAMLESS; }

INLINE Footprint locate(Format format, Level level, Request request) {
  int slice = __builtin_elementwise_min(request.slice, level.extent.z - 1);
  Footprint found = {{0, 0, slice}, {0, 0, slice}, {}};
  EACH_AXIS(axis, request.axes) {
    enum AddressMode mode = address_mode(format, axis);
    int size = level.extent[axis], fixed = position(format, mode, ordinary(request.coordinates[axis]), size);
    fixed = (format.flags & LINEAR ? (fixed + 1 - ONE) >> 1 : fixed >> 1 & -ONE) + offset(request, axis) * ONE;
    bool crosses = is_seamless(format, request) && format.flags & LINEAR;
    int index = fixed >> 8;
    found.near[axis] = crosses ? index : texel_at(mode, index, size, request.offsets != 0);
    found.far[axis] = crosses ? index + 1 : texel_at(mode, index + 1, size, request.offsets != 0);
    bool is_clamped = mode == CLAMP && !crosses && (u32)index >= (u32)size - 1;
    found.fraction[axis] = is_clamped ? 0 : fixed & (ONE - 1);
  }
  return found;
}

// Bit n of a corner chooses the far texel along axis n.
INLINE i32x4 corner_of(Footprint footprint, u32 corner, int axes) {
  i32x4 at = footprint.near;
  EACH_AXIS(axis, axes) at[axis] = corner >> axis & 1 ? footprint.far[axis] : at[axis];
  return at;
}

// ---- Cubes ----

// A vector's parts across, down and out of a face.
INLINE f32x4 turn_to(u32 face, f32x4 v) {
  float sign = face & 1 ? -1 : 1;
  if (face >= 4) return (f32x4){mul(sign, v.x), -v.y, mul(sign, v.z)};
  if (face >= 2) return (f32x4){v.x, mul(sign, v.z), mul(sign, v.y)};
  return (f32x4){mul(-sign, v.z), -v.y, mul(sign, v.x)};
}

// The inverse. The turns to the y and z faces are their own.
INLINE f32x4 turn_from(u32 face, f32x4 v) {
  float sign = face & 1 ? -1 : 1;
  if (face >= 2) return turn_to(face, v);
  return (f32x4){mul(sign, v.z), -v.y, mul(-sign, v.x)};
}

INLINE u32 face_at(f32x4 v) {
  if (abs(v.z) >= abs(v.x) && abs(v.z) >= abs(v.y)) return 4 + (v.z < 0);
  return abs(v.y) >= abs(v.x) ? 2 + (v.y < 0) : v.x < 0;
}

// Where a direction meets the plane of a face, from 0 to 1 within it.
INLINE f32x4 project(u32 face, f32x4 direction) {
  f32x4 turned = turn_to(face, direction);
  float scale = mul(reciprocal(turned.z), .5f);
  return (f32x4){add(mul(turned.x, scale), .5f), add(mul(turned.y, scale), .5f)};
}

INLINE Request on_cube(Texture t, f32x4 direction, u32 layer) {
  u32 face = face_at(direction), cube = __builtin_elementwise_min(layer, t->level[0].extent.z / 6 - 1);
  return (Request){2, true, project(face, direction), 6 * cube + face, 0};
}

// The texel that lies one step over a face's edge. Past a corner there is none, and the face's own serves.
INLINE i32x4 over_edge(i32x4 at, int size) {
  if (((u32)at.x < (u32)size) != ((u32)at.y < (u32)size)) {
    u32 face = (u32)at.z % 6;
    f32x4 direction = turn_from(face, (f32x4){2 * at.x + 1 - size, 2 * at.y + 1 - size, size});
    u32 next = face_at(direction);
    f32x4 turned = turn_to(next, direction);
    at = (i32x4){((int)turned.x + size) >> 1, ((int)turned.y + size) >> 1, at.z - face + next};
  }
  return (i32x4){clamp(at.x, 0, size - 1), clamp(at.y, 0, size - 1), at.z};
}

// ---- Filters ----

// One side's part of a weight. The parts make up the whole, so a tie goes to one side only.
INLINE int split(int weight, int fraction, bool far, bool ties_far) {
  int share = (weight * fraction + ONE / 2 - !ties_far) >> 8;
  return far ? share : weight - share;
}

INLINE int weight_of(Footprint footprint, u32 corner, int axes, int share) {
  if (axes > 2) share = split(share, footprint.fraction.z, corner & 4, false);
  share = split(share, footprint.fraction.x, corner & 1, true);
  return split(share, footprint.fraction.y, corner & 2, corner & 1);
}

// Three faces meet at a cube's corner, so three texels share the weight of the fourth.
INLINE int weight_on_cube(Footprint footprint, u32 corner, int share, int size) {
  i32x4 before = footprint.near < 0, after = footprint.far >= size;
  int own = weight_of(footprint, corner, 2, share);
  if (!(before.x | after.x) || !(before.y | after.y)) return own;
  u32 missing = (after.x & 1) | (after.y & 2);
  int spare = weight_of(footprint, missing, 2, share), third = (spare * 85 + ONE / 2) >> 8;
  return corner == missing ? 0 : own + (corner == 3 - missing ? spare - 2 * third : third);
}

INLINE u32x4 read_corner(Texture t, Format format, Level level, Request request, Footprint footprint, u32 corner) {
  i32x4 at = corner_of(footprint, corner, request.axes);
  return read(t, format, level, is_seamless(format, request) ? over_edge(at, level.extent.x) : at);
}

INLINE bool touches(Footprint footprint, u32 corner) {
  return (corner & ~((footprint.fraction.x != 0) | (footprint.fraction.y != 0) << 1 | (footprint.fraction.z != 0) << 2)) == 0;
}

// The four corners from `first` on. They are read in a loop, so that there is one copy of the code.
INLINE Quad read_quad(Texture t, Format format, Level level, Request request, Footprint footprint, u32 first, int share) {
  Quad quad = {};
  EACH(corner, 4) quad.texel[corner] = WEIGHTLESS;
  for (u32 corner = first; corner < first + (format.flags & LINEAR ? 4 : 1); corner++) {
    int weight = is_seamless(format, request) ? weight_on_cube(footprint, corner, share, level.extent.x)
                                              : weight_of(footprint, corner, request.axes, share);
    if (weight == 0 && (format.encoding != FLOAT || !touches(footprint, corner))) continue;
    u32x4 texel = read_corner(t, format, level, request, footprint, corner);
    // A filter takes subnormals for zero. An infinity or NaN counts even if its weight is rounded away.
    if (format.encoding == FLOAT && format.flags & (LINEAR | LINEAR_LEVELS)) EACH(c, 4) {
      u32 exponent = texel[c] & INFINITE;
      if (weight == 0 ? exponent != INFINITE : exponent == 0) texel[c] &= SIGN;
    }
    weight = max(weight, 1);
    quad = (Quad){{texel, quad.texel[0], quad.texel[1], quad.texel[2]}, (i32x4){weight, quad.weight.x, quad.weight.y, quad.weight.z}};
  }
  return quad;
}

// The level of detail is in 1 / ONE of a level.
INLINE Texel sample(Texture t, Request request, int detail) {
  Format format = t->format;
  int fixed = clamp(detail, t->level_clamp[0], t->level_clamp[1]);
  if (!(format.flags & LINEAR_LEVELS)) fixed = (fixed + ONE / 2) & -ONE;
  Blend blend = NO_TEXELS;
  for (int index = fixed >> 8; index * ONE < fixed + ONE; index++) {
    Level level = t->level[index];
    Footprint footprint = locate(format, level, request);
    int share = ONE - __builtin_abs(fixed - index * ONE);
    for (u32 first = 0; first < (request.axes == 3 && format.flags & LINEAR ? 8 : 4); first += 4) {
      if (request.axes == 3 && split(share, footprint.fraction.z, first, false) == 0) continue;
      Quad quad = read_quad(t, format, level, request, footprint, first, share);
      blend = format.flags & (LINEAR | LINEAR_LEVELS) ? add_quad(format, blend, quad) : only(quad.texel[0]);
    }
  }
  return finish(format, format.flags & (LINEAR | LINEAR_LEVELS) ? total(format, blend) : (u32x4)blend.rough);
}

INLINE Format unfiltered(Format format) {
  format.flags &= ~(LINEAR | LINEAR_LEVELS);
  return format;
}

// One channel of the four texels that a filter would blend.
INLINE Texel gather(Texture t, Request request, u32 channel) {
  Format format = t->format;
  Level level = t->level[0];
  format.flags |= LINEAR;
  Footprint footprint = locate(format, level, request);
  u32x4 gathered = 0;
  for (int turn = 0; turn < 4; turn++) {
    // Anticlockwise from the lower left.
    u32x4 texel = read_corner(t, format, level, request, footprint, 0x0132 >> 4 * turn);
    texel = finish_texel(as_words(unfiltered(format)), texel);
    u32x2 pair = channel & 2 ? texel.zw : texel.xy;
    gathered = (u32x4){gathered.y, gathered.z, gathered.w, channel & 1 ? pair.y : pair.x};
  }
  return (Texel){{gathered.x, gathered.y, gathered.z, gathered.w}};
}

// Integer coordinates ignore the sampler. They read zero outside the texture, and anywhere in a plain 1D array.
INLINE Texel fetch(Texture t, Request request, i32x4 at, u32 index) {
  Format format = t->format;
  if (index >= t->levels || (format.flags & (LINE | LAYERED | BUFFER)) == LINE) return (Texel){};
  Level level = t->level[index];
  EACH_AXIS(axis, request.axes) at[axis] += offset(request, axis);
  if (request.axes < 3) at.z = request.slice;
  i32x4 outside = (u32x4)at >= level.extent;
  return outside.x | outside.y | outside.z ? (Texel){} : finish(unfiltered(format), read(t, format, level, at));
}

// ---- Gradients ----

// An estimate of a vector's length.
INLINE float length(f32x4 v) {
  float longer = greater(abs(v.x), abs(v.y)), shorter = lesser(abs(v.x), abs(v.y));
  float longest = greater(longer, abs(v.z)), middle = limit(abs(v.z), shorter, longer);
  return mad(lesser(shorter, abs(v.z)), 8.f / 32, mad(middle, 11.f / 32, longest));
}

// A pixel's image in the texture, in texels.
typedef struct {
  f32x4 longest;  // Its longest side, or about 0.7 of its longest diagonal.
  float length, area;
} Shadow;

INLINE Shadow shadow_of(Texture t, int axes, f32x4 along_x, f32x4 along_y) {
  f32x4 others[3] = {};
  EACH_AXIS(axis, axes) {
    float size = t->level[0].extent[axis];
    along_x[axis] = mul(along_x[axis], size);
    others[0][axis] = mul(along_y[axis], size);
    others[1][axis] = mul(add(along_x[axis], others[0][axis]), 11.f / 16);
    others[2][axis] = mul(add(along_x[axis], -others[0][axis]), 11.f / 16);
  }
  Shadow shadow = {along_x, length(along_x), abs(mad(along_x.x, others[0].y, -mul(along_x.y, others[0].x)))};
  EACH(other, 3) {
    if (length(others[other]) > shadow.length) shadow.longest = others[other];
    shadow.length = greater(shadow.length, length(others[other]));
  }
  return shadow;
}

INLINE float level_of_detail(Texture t, int axes, f32x4 along_x, f32x4 along_y) {
  return __nvvm_lg2_approx_ftz_f(shadow_of(t, axes, along_x, along_y).length);
}

// ---- What `frontend::texture` calls ----

SHARED_ROUTINE Texel sample_2d(Texture t, float x, float y, u32 layer, u32 offsets, int detail) {
  return sample(t, (Request){2, false, {x, y}, layer, offsets}, detail);
}

Texel sample_3d(Texture t, float x, float y, float z, u32 layer, u32 offsets, int detail) {
  return sample(t, (Request){3, false, {x, y, z}, layer, offsets}, detail);
}

Texel sample_cube(Texture t, float x, float y, float z, u32 layer, u32, int detail) {
  return sample(t, on_cube(t, (f32x4){x, y, z}, layer), detail);
}

Texel gather_2d(Texture t, float x, float y, u32 layer, u32 offsets, u32 channel) {
  return gather(t, (Request){2, false, {x, y}, layer, offsets}, channel);
}

Texel gather_cube(Texture t, float x, float y, float z, u32 layer, u32, u32 channel) {
  return gather(t, on_cube(t, (f32x4){x, y, z}, layer), channel);
}

Texel fetch_2d(Texture t, int x, int y, u32 layer, u32 offsets, u32 level) {
  return fetch(t, (Request){2, false, {}, layer, offsets}, (i32x4){x, y}, level);
}

Texel fetch_3d(Texture t, int x, int y, int z, u32 layer, u32 offsets, u32 level) {
  return fetch(t, (Request){3, false, {}, layer, offsets}, (i32x4){x, y, z}, level);
}

// A level of detail as the samplers take it.
int biased_detail(Texture t, float detail) {
  return (int)mul(limit(ordinary(detail), -128, 128), ONE) + t->level_bias;
}

// These take the coordinates, then their steps along x and along y.

// With anisotropy, the shadow's width chooses the level, and samples along its length are averaged.
Texel sample_gradients_2d(Texture t, float x, float y, float ux, float vx, float uy, float vy, u32 layer, u32 offsets) {
  Shadow shadow = shadow_of(t, 2, (f32x4){ux, vx}, (f32x4){uy, vy});
  float width = shadow.length, count = 1, spacing = 0;
  if (t->anisotropy > 1 && shadow.length > 1 && shadow.length < 0x1p24f) {
    float inverse = reciprocal(shadow.length);
    width = limit(mul(shadow.area, inverse), mul(shadow.length, reciprocal(t->anisotropy)), shadow.length);
    // The samples spread as far as the shadow does, less what each covers by itself.
    float covered = mul(greater(width, 1), inverse);
    count = limit(-floor(-reciprocal(covered)), 2, t->anisotropy);
    spacing = __nvvm_sqrt_approx_ftz_f(mul(greater(mad(-covered, covered, 1), 0), reciprocal(mad(count, count, -1))));
  }
  int detail = biased_detail(t, __nvvm_lg2_approx_ftz_f(width));
  Texel mean = {};
  for (float index = 0; index < count; index = add(index, 1)) {
    f32x4 at = {x, y};
    if (count > 1) EACH(axis, 2) {
      float step = mul(mul(shadow.longest[axis], spacing), reciprocal(t->level[0].extent[axis]));
      at[axis] = mad(step, mad(add(count, -1), -.5f, index), at[axis]);
    }
    Texel texel = sample_2d(t, at.x, at.y, layer, offsets, detail);
    EACH(c, 4) {
      float sum = mad(as_float(texel.channel[c]), reciprocal(count), as_float(mean.channel[c]));
      mean.channel[c] = count > 1 ? as_bits(sum) : texel.channel[c];
    }
  }
  return mean;
}

float level_of_detail_3d(Texture t, float, float, float, float ux, float vx, float wx, float uy, float vy, float wy) {
  return level_of_detail(t, 3, (f32x4){ux, vx, wx}, (f32x4){uy, vy, wy});
}

// On a cube the steps are taken, and measured between their ends.
float level_of_detail_cube(Texture t, float u, float v, float w, float ux, float vx, float wx, float uy, float vy,
                           float wy) {
  f32x4 direction = {u, v, w};
  u32 face = face_at(direction);
  f32x4 start = project(face, direction);
  f32x4 along_x = project(face, direction + (f32x4){ux, vx, wx}) - start;
  f32x4 along_y = project(face, direction + (f32x4){uy, vy, wy}) - start;
  return level_of_detail(t, 2, along_x, along_y);
}
