// What the handle of a texture or surface points to. `abi::texture` explains each field.
#pragma once

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long long u64;
typedef u32 u32x2 __attribute__((ext_vector_type(2)));
typedef u32 u32x4 __attribute__((ext_vector_type(4)));
typedef int i32x4 __attribute__((ext_vector_type(4)));
typedef float f32x4 __attribute__((ext_vector_type(4)));

#define INLINE static inline __attribute__((always_inline))
#define GLOBAL __attribute__((address_space(1)))
// A loop that is unrolled, so that the vectors it indexes stay in registers.
#define EACH(index, count) _Pragma("unroll") for (int index = 0; index < (count); index++)
#define EACH_AXIS(axis, axes) EACH(axis, 3) if (axis < (axes))

enum Encoding { UNSIGNED, SIGNED, FLOAT, UNORM, SNORM };
enum AddressMode { BORDER, CLAMP, WRAP, MIRROR };

enum Flags {
  NORMALISED = 1 << 0,
  LINEAR = 1 << 1,
  LINEAR_LEVELS = 1 << 2,
  SRGB = 1 << 3,
  SEAMLESS = 1 << 4,
  LAYERED = 1 << 5,
  CUBE = 1 << 6,
  LINE = 1 << 7,
  VOLUME = 1 << 8,
  BUFFER = 1 << 9,
  SURFACE = 1 << 10,
  REFERENCE = 1 << 11,
  OPAQUE = 1 << 12,
};

enum Packing { PLAIN, RGB10_A2, BC1, BC2, BC3, BC4, BC5, BC6H, SIGNED_BC6H, BC7 };

enum { ADDRESS_MODE_SHIFT = 16, PACKING_SHIFT = 24, PARTITION_WORDS = 256, LAYOUT_WORDS = 26 };

typedef struct __attribute__((aligned(16))) {
  u64 texels, slice_pitch;
  u32x4 extent;  // The fourth is the pitch.
} Level;

typedef struct __attribute__((aligned(16))) {
  u32 encoding, channel_bits, texel_bytes, flags;
} Format;

typedef struct {
  Format format;
  u32x4 border;
  u32 levels;
  int level_bias, level_clamp[2];
  u32 channels, anisotropy;
  u64 image;
  Level level[];
} Descriptor;

typedef const GLOBAL Descriptor *Texture;

INLINE float as_float(u32 x) { return __builtin_bit_cast(float, x); }
INLINE u32 as_bits(float x) { return __builtin_bit_cast(u32, x); }
// These forms are single instructions on every device.
INLINE float mul(float a, float b) { return __nvvm_mul_rn_ftz_f(a, b); }
INLINE float add(float a, float b) { return __nvvm_add_rn_ftz_f(a, b); }
INLINE float mad(float a, float b, float c) { return __nvvm_fma_rn_ftz_f(a, b, c); }
INLINE int min(int a, int b) { return a < b ? a : b; }
INLINE int max(int a, int b) { return a > b ? a : b; }
INLINE int clamp(int x, int least, int most) { return min(max(x, least), most); }

INLINE enum AddressMode address_mode(Format format, int axis) {
  return format.flags >> (ADDRESS_MODE_SHIFT + 2 * axis) & 3;
}

// A constant unless the kernel was translated for such formats, so that others carry no code for them.
INLINE enum Packing packing(Format format) {
  u32 possible;
  __asm__("mov.u32 %0, %%packed_textures;" : "=r"(possible));
  return format.flags >> PACKING_SHIFT & -possible;
}

INLINE u32 block_bytes(enum Packing kind) { return kind == BC1 || kind == BC4 ? 8 : 16; }

// What follows the levels.
INLINE const GLOBAL u32 *curve(Texture t) { return (const GLOBAL u32 *)&t->level[t->levels]; }

u32x4 unpack(Texture t, u32x4 words, u64 address, u32 place);

INLINE u64 row_address(Level level, u32 y, u32 z) {
  return level.texels + z * level.slice_pitch + (u64)y * level.extent.w;
}
