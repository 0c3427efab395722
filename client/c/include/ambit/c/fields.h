// Values go in and come out as fields: a key, a type and an array.
//
//   ambit_region_new(AMBIT_REGION_SPHERE,
//                    AMBIT_FIELDS(ambit_f64s(AMBIT_CENTER, xyz, 3), ambit_f64(AMBIT_RADIUS, 30)),
//                    &sphere);
//
// Going in, fields are in any order. Those in [brackets] may be left out, and one that the call
// does not list, or that is repeated, is an error. Real numbers may be of any numeric type, and
// whole numbers of any integer type if their values fit. A flag is a whole number, 0 for false.
// Points are flat: x, y, z, x, y, z... An orientation is a quaternion: w, x, y, z.
//
// Coming out, a field has the type that the function states, and points into the handle that gave
// it. One number is AMBIT_INLINE, as AMBIT_TYPE_U64 unless stated. What is absent has size 0.
#ifndef AMBIT_C_FIELDS_H_
#define AMBIT_C_FIELDS_H_

#include "ambit/c/base.h"
#include "ambit/c/enums.h"
#include "ambit/c/keys.h"

#ifdef __cplusplus
extern "C" {
#endif

// UTF-8. Text that comes out is also followed by a 0 byte.
typedef struct ambit_text {
  const char* data;
  size_t size;
} ambit_text;

// What a field's elements are.
enum {
  AMBIT_TYPE_U8 = 1,
  AMBIT_TYPE_I32 = 2,
  AMBIT_TYPE_U32 = 3,
  AMBIT_TYPE_I64 = 4,
  AMBIT_TYPE_U64 = 5,
  AMBIT_TYPE_F32 = 6,
  AMBIT_TYPE_F64 = 7,
  AMBIT_TYPE_CHAR = 8,     // The bytes of one text.
  AMBIT_TYPE_TEXT = 9,     // ambit_text
  AMBIT_TYPE_REGION = 10,  // ambit_region*
  AMBIT_TYPE_WATCH = 11    // ambit_watch*
};

// A field's flags.
enum {
  // The one element is held in `as` itself. For I64, U64, F64, REGION and WATCH.
  AMBIT_INLINE = 1,
  // In a region, query or watch: a value for each question, rather than one that all share. For the
  // keys that are marked with *.
  AMBIT_EACH = 2,
  // Orientations go in as x, y, z, w.
  AMBIT_XYZW = 4
};

typedef struct ambit_field {
  ambit_key key;
  uint16_t type;
  uint16_t flags;
  size_t size;  // In elements, so two points of three dimensions are 6.
  union {
    const void* data;  // Aligned for its type. It may be null if `size` is 0.
    const uint8_t* u8s;
    const int32_t* i32s;
    const uint32_t* u32s;
    const uint64_t* u64s;
    const double* f64s;
    const char* chars;
    const ambit_text* texts;
    ambit_watch* const* watches;

    int64_t i64;
    uint64_t u64;
    double f64;
    const ambit_region* region;
    const ambit_watch* watch;
  } as;
} ambit_field;

// The rest of this file is for convenience, and is not in the library.

// Stands for the two arguments `fields, count`. In C only: C++ passes an array and its size.
#define AMBIT_FIELDS(...)             \
  (const ambit_field[]){__VA_ARGS__}, \
      sizeof((const ambit_field[]){__VA_ARGS__}) / sizeof(ambit_field)

static inline ambit_field ambit_array(ambit_key key, uint16_t type, const void* data, size_t size) {
  const ambit_field field = {key, type, 0, size, {data}};
  return field;
}

#define AMBIT_DEFINE_ARRAY(name, element, type)                                     \
  static inline ambit_field name(ambit_key key, const element* data, size_t size) { \
    return ambit_array(key, type, data, size);                                      \
  }
AMBIT_DEFINE_ARRAY(ambit_i32s, int32_t, AMBIT_TYPE_I32)
AMBIT_DEFINE_ARRAY(ambit_u32s, uint32_t, AMBIT_TYPE_U32)
AMBIT_DEFINE_ARRAY(ambit_u64s, uint64_t, AMBIT_TYPE_U64)
AMBIT_DEFINE_ARRAY(ambit_f32s, float, AMBIT_TYPE_F32)
AMBIT_DEFINE_ARRAY(ambit_f64s, double, AMBIT_TYPE_F64)
#undef AMBIT_DEFINE_ARRAY

#define AMBIT_DEFINE_ONE(name, element, type, member)            \
  static inline ambit_field name(ambit_key key, element value) { \
    ambit_field field = {key, type, AMBIT_INLINE, 1, {0}};       \
    field.as.member = value;                                     \
    return field;                                                \
  }
AMBIT_DEFINE_ONE(ambit_i64, int64_t, AMBIT_TYPE_I64, i64)
AMBIT_DEFINE_ONE(ambit_u64, uint64_t, AMBIT_TYPE_U64, u64)
AMBIT_DEFINE_ONE(ambit_f64, double, AMBIT_TYPE_F64, f64)
AMBIT_DEFINE_ONE(ambit_one_region, const ambit_region*, AMBIT_TYPE_REGION, region)
AMBIT_DEFINE_ONE(ambit_one_watch, const ambit_watch*, AMBIT_TYPE_WATCH, watch)
#undef AMBIT_DEFINE_ONE

static inline ambit_field ambit_string(ambit_key key, const char* text) {
  size_t size = 0;
  while (text && text[size]) ++size;
  return ambit_array(key, AMBIT_TYPE_CHAR, text, size);
}

static inline ambit_field ambit_each(ambit_field field) {
  field.flags |= AMBIT_EACH;
  return field;
}

#ifdef __cplusplus
}
#endif

#endif  // AMBIT_C_FIELDS_H_
