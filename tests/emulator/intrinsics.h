/* The built-in functions of device code. Fibres switch only where they wait, so
 * plain accesses are atomic. */
#pragma once

#include <math.h>
#include <string.h>
#include <type_traits>

#include "emulator/block.h"

template <typename To, typename From>
inline To
emulator_same_bits (From from)
{
  To to = {};

  memcpy (&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
  return to;
}

inline void
__threadfence ()
{
}
inline void
__syncthreads ()
{
  emulator_meet_block (false);
}
inline int
__syncthreads_count (int vote)
{
  return emulator_meet_block (vote);
}
inline int
__syncthreads_or (int vote)
{
  return emulator_meet_block (vote) > 0;
}
inline void
__syncwarp (uint32_t lanes = ~0U)
{
  emulator_meet_warp (lanes, 0, 0);
}
inline uint32_t
__ballot_sync (uint32_t lanes, int vote)
{
  return emulator_meet_warp (lanes, vote != 0, 0).ballot;
}
inline int
__any_sync (uint32_t lanes, int vote)
{
  return __ballot_sync (lanes, vote) != 0;
}
inline int
__all_sync (uint32_t lanes, int vote)
{
  return !__any_sync (lanes, !vote);
}

template <typename Value>
inline Value
__shfl_sync (uint32_t lanes, Value value, unsigned source, unsigned width = 32)
{
  source = emulator_lane () / width * width + source % width;
  return emulator_same_bits<Value> (
      emulator_meet_warp (lanes, emulator_same_bits<uint64_t> (value), source)
          .value);
}

template <typename Value>
inline Value
__shfl_up_sync (
    uint32_t lanes, Value value, unsigned distance, unsigned width = 32)
{
  unsigned own = emulator_lane () % width;

  return __shfl_sync (
      lanes, value, own >= distance ? own - distance : own, width);
}

template <typename Value>
inline Value
__shfl_down_sync (
    uint32_t lanes, Value value, unsigned distance, unsigned width = 32)
{
  unsigned own = emulator_lane () % width;

  return __shfl_sync (
      lanes, value, own + distance < width ? own + distance : own, width);
}

template <typename Value>
inline Value
__shfl_xor_sync (uint32_t lanes, Value value, unsigned bits)
{
  return __shfl_sync (lanes, value, emulator_lane () ^ bits);
}

#define EMULATOR_ATOMIC(name, result) \
  template <typename Value> \
  inline Value name (Value *address, std::common_type_t<Value> value) \
  { \
    Value old = *address; \
    *address = (result); \
    return old; \
  }

EMULATOR_ATOMIC (atomicAdd, old + value)
EMULATOR_ATOMIC (atomicExch, value)
EMULATOR_ATOMIC (atomicMin, value < old ? value : old)
EMULATOR_ATOMIC (atomicMax, value > old ? value : old)
EMULATOR_ATOMIC (atomicOr, old | value)
EMULATOR_ATOMIC (atomicInc, old >= value ? 0 : old + 1)

template <typename Value>
inline Value
atomicCAS (Value *address, std::common_type_t<Value> expected,
    std::common_type_t<Value> value)
{
  return atomicExch (address, *address == expected ? value : *address);
}

template <typename Value>
inline Value
__ldg (const Value *address)
{
  return *address;
}

template <typename A, typename B>
inline std::common_type_t<A, B>
min (A a, B b)
{
  return b < a ? b : a;
}

template <typename A, typename B>
inline std::common_type_t<A, B>
max (A a, B b)
{
  return b > a ? b : a;
}

inline int
__popc (uint32_t bits)
{
  return __builtin_popcount (bits);
}
inline int
__clz (uint32_t bits)
{
  return bits ? __builtin_clz (bits) : 32;
}
inline int
__ffs (uint32_t bits)
{
  return __builtin_ffs (bits);
}
inline uint32_t
__sad (int a, int b, uint32_t sum)
{
  return sum + abs (a - b);
}
inline float
__uint_as_float (uint32_t bits)
{
  return emulator_same_bits<float> (bits);
}
inline float
__fdividef (float a, float b)
{
  return a / b;
}

inline uint32_t
__funnelshift_r (uint32_t low, uint32_t high, uint32_t shift)
{
  return ((uint64_t) high << 32 | low) >> shift % 32;
}

inline uint32_t
__byte_perm (uint32_t low, uint32_t high, uint32_t picks)
{
  uint64_t bytes = (uint64_t) high << 32 | low;
  uint32_t result = 0;

  for (int i = 0; i < 4; i++)
    result |= (bytes >> 8 * (picks >> 4 * i & 7) & 0xff) << 8 * i;
  return result;
}

/* Both factors have signed bytes, or both unsigned ones. */
template <typename Word>
inline Word
__dp4a (Word a, Word b, std::common_type_t<Word> sum)
{
  using Byte = std::conditional_t<std::is_signed_v<Word>, int8_t, uint8_t>;

  for (int shift = 0; shift < 32; shift += 8)
    sum += (Byte) (a >> shift) * (Byte) (b >> shift);
  return sum;
}

#define EMULATOR_BYTEWISE(name, result) \
  inline uint32_t name (uint32_t left, uint32_t right) \
  { \
    uint32_t bytes = 0; \
    for (int shift = 0; shift < 32; shift += 8) { \
      int a = left >> shift & 0xff, b = right >> shift & 0xff; \
      bytes |= (uint32_t) (result) << shift; \
    } \
    return bytes; \
  }

EMULATOR_BYTEWISE (__vabsdiffu4, abs (a - b))
EMULATOR_BYTEWISE (__vseteq4, a == b)
EMULATOR_BYTEWISE (__vsetne4, a != b)
