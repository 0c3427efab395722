#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ambit/c/fields.h"
#include "ambit/parameter.h"
#include "ambit/region.h"
#include "ambit/track.h"
#include "client/c/src/boundary.h"
#include "core/schema/values.h"

namespace ambit::c {

// Reads the fields of one call, and refuses any that is malformed, or is missing when read. What it
// gives lasts as long as it and the fields do.
class FieldReader {
 public:
  FieldReader(const ambit_field* fields, size_t count);

  // Refuses any field that has not been read. Call it before changing anything.
  void Finish() const;

  bool Has(ambit_key key) const { return Find(key) != nullptr; }
  bool HasType(ambit_key key, uint16_t type) const { return Has(key) && Find(key)->type == type; }
  bool IsEach(ambit_key key) const { return Has(key) && (Find(key)->flags & AMBIT_EACH) != 0; }

  // Copies only if the field is of another type.
  template <typename T>
  std::span<const T> Array(ambit_key key);
  // Refuses a field that has other than `size` values.
  template <typename T>
  std::span<const T> Array(ambit_key key, size_t size) {
    const std::span<const T> values = Array<T>(key);
    if (values.size() != size) RefuseSize(key, values.size(), std::to_string(size));
    return values;
  }
  template <typename T>
  std::span<const T> ArrayOrNone(ambit_key key) {
    return Has(key) ? Array<T>(key) : std::span<const T>();
  }
  std::vector<double> RealsOrNone(ambit_key key);

  template <typename T>
  T One(ambit_key key) {
    return Array<T>(key, 1)[0];
  }
  template <typename T>
  std::optional<T> Maybe(ambit_key key) {
    return Has(key) ? std::optional(One<T>(key)) : std::nullopt;
  }
  bool Flag(ambit_key key, bool absent = false) {
    return Has(key) ? One<int64_t>(key) != 0 : absent;
  }
  // From 0 to `highest`, and 0 if absent.
  int Choice(ambit_key key, int highest);
  std::optional<std::chrono::milliseconds> Milliseconds(ambit_key key);

  std::vector<std::string_view> Texts(ambit_key key);
  std::string Text(ambit_key key);
  std::string TextOrNone(ambit_key key) { return Has(key) ? Text(key) : std::string(); }

  std::span<const ambit_watch* const> Watches(ambit_key key);
  std::span<const ambit_region* const> Regions(ambit_key key);
  const Region& OneRegion(ambit_key key);
  const Shape& OneShape(ambit_key key);

  // As w, x, y, z.
  std::span<const double> Quaternions(ambit_key key);
  // TRACK_DISTANCE and CROSS, or ALONG and OFFSET.
  TrackPlaces Places();

  // Values that are shared, or are given for each question.
  template <typename T>
  Parameter<T> Number(ambit_key key) {
    Parameter<T> parameter{T()};
    Fill(IsEach(key) ? Array<T>(key) : Array<T>(key, 1), key, parameter);
    return parameter;
  }
  IdParameter Ids(ambit_key key);
  IdListParameter IdLists(ambit_key ids, ambit_key counts);
  PointParameter Points(ambit_key key);
  OrientationParameter Orientations();  // Unturned if absent.

  // Gives a query or a watch the one anchor, or the many, in ANCHOR, if it is there.
  template <typename Spec>
  void ReadAnchorsInto(Spec& spec) {
    if (IsEach(AMBIT_ANCHOR)) {
      spec.ForEach(Array<EntityId>(AMBIT_ANCHOR));
    } else if (Has(AMBIT_ANCHOR)) {
      spec.For(One<EntityId>(AMBIT_ANCHOR));
    }
  }

  // Gives a query, or a subscriber's fields, the columns in WITH.
  void ReadColumnsInto(auto& options) {
    uint32_t mask = Maybe<uint32_t>(AMBIT_WITH).value_or(0);
    core::schema::Fields::ForEach([&](const core::Field& flag) {
      const uint32_t bit = uint32_t{1} << (flag.number - 1);
      if ((mask & bit) != 0) options.WithField(flag.number);
      mask &= ~bit;
    });
    if (mask != 0) Refuse("with", "has a bit that is no column");
  }

  [[noreturn]] static void RefuseField(ambit_key key, std::string_view cause);
  [[noreturn]] static void RefuseSize(ambit_key key, size_t size, std::string_view wanted);

 private:
  const ambit_field* Find(ambit_key key) const {
    for (const ambit_field& field : fields_) {
      if (field.key == key) return &field;
    }
    return nullptr;
  }
  const ambit_field& Read(ambit_key key);

  template <typename Handle>
  std::span<const Handle* const> Handles(ambit_key key, uint16_t type, std::string_view wanted);
  template <typename T>
  std::span<T> Allocate(size_t size);
  template <typename To, typename From>
  std::span<const To> Convert(const ambit_field& field);

  template <typename T>
  void Fill(std::span<const T> values, ambit_key key, internal::Values<T>& parameter) const {
    parameter.values.assign(values.begin(), values.end());
    parameter.per_question = IsEach(key);
  }

  std::span<const ambit_field> fields_;
  uint64_t read_ = 0;  // A bit for each field.
  std::vector<std::shared_ptr<void>> converted_;
};

}  // namespace ambit::c
