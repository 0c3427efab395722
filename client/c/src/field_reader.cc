#include "client/c/src/field_reader.h"

#include <algorithm>
#include <numeric>
#include <type_traits>
#include <utility>
#include <variant>

#include "client/c/src/handles.h"

namespace ambit::c {
namespace {

constexpr size_t kMaxFields = 64;
// Far more than a tick can carry. It catches a negative size.
constexpr size_t kMaxElements = size_t{1} << 32;

// 0 if there is no such type.
size_t AlignmentOf(uint16_t type) {
  if (type < AMBIT_TYPE_U8 || type > AMBIT_TYPE_WATCH) return 0;
  if (type == AMBIT_TYPE_U8 || type == AMBIT_TYPE_CHAR) return 1;
  return type == AMBIT_TYPE_I32 || type == AMBIT_TYPE_U32 || type == AMBIT_TYPE_F32 ? 4 : 8;
}

void CheckForm(const ambit_field& field) {
  if (ambit_key_name(field.key) == nullptr) {
    Refuse("fields", std::to_string(field.key) + " is not a key");
  }
  const auto refuse = [&](std::string_view cause) { FieldReader::RefuseField(field.key, cause); };
  const size_t alignment = AlignmentOf(field.type);
  if (alignment == 0) refuse(std::to_string(field.type) + " is not a type");
  if ((field.flags & ~(AMBIT_INLINE | AMBIT_EACH | AMBIT_XYZW)) != 0) refuse("has unknown flags");
  if ((field.flags & AMBIT_INLINE) != 0) {
    if (field.size != 1) refuse("is inline, so its size must be 1");
    if (alignment != 8 || field.type == AMBIT_TYPE_TEXT)
      refuse("is of a type that is never inline");
  } else if (field.size > 0) {
    if (field.size > kMaxElements) refuse("has more than 2^32 values");
    if (field.as.data == nullptr) refuse("is null");
    if (reinterpret_cast<uintptr_t>(field.as.data) % alignment != 0) refuse("is not aligned");
  }
}

template <typename T>
std::span<const T> ElementsOf(const ambit_field& field) {
  const void* data = (field.flags & AMBIT_INLINE) != 0 ? &field.as : field.as.data;
  return {static_cast<const T*>(data), field.size};
}

}  // namespace

FieldReader::FieldReader(const ambit_field* fields, size_t count) {
  if (count > kMaxFields) Refuse("fields", "are more than any call takes");
  if (count > 0) fields_ = {&Require(fields, "fields"), count};
  for (const ambit_field& field : fields_) {
    CheckForm(field);
    if (Find(field.key) != &field) RefuseField(field.key, "is given twice");
  }
}

void FieldReader::Finish() const {
  for (size_t i = 0; i < fields_.size(); ++i) {
    if ((read_ >> i & 1) == 0) {
      RefuseField(fields_[i].key, "is not a field of this call, or not beside the others given");
    }
  }
}

void FieldReader::RefuseField(ambit_key key, std::string_view cause) {
  Refuse(ambit_key_name(key), cause);
}

void FieldReader::RefuseSize(ambit_key key, size_t size, std::string_view wanted) {
  RefuseField(key, ("has " + std::to_string(size) + " values, but needs ").append(wanted));
}

const ambit_field& FieldReader::Read(ambit_key key) {
  const ambit_field* field = Find(key);
  if (field == nullptr) RefuseField(key, "is missing");
  read_ |= uint64_t{1} << (field - fields_.data());
  return *field;
}

template <typename T>
std::span<T> FieldReader::Allocate(size_t size) {
  const auto values = std::make_shared<std::vector<T>>(size);
  converted_.push_back(values);
  return *values;
}

template <typename To, typename From>
std::span<const To> FieldReader::Convert(const ambit_field& field) {
  const std::span<const From> from = ElementsOf<From>(field);
  if constexpr (std::is_same_v<To, From>) {
    return from;
  } else if constexpr (std::is_integral_v<To> && !std::is_integral_v<From>) {
    RefuseField(field.key, "needs whole numbers, not reals");
  } else {
    const std::span<To> to = Allocate<To>(from.size());
    for (size_t i = 0; i < from.size(); ++i) {
      if constexpr (std::is_integral_v<To>) {
        if (!std::in_range<To>(from[i])) {
          RefuseField(field.key, std::to_string(from[i]) + " is out of range");
        }
      }
      to[i] = static_cast<To>(from[i]);
    }
    return to;
  }
}

template <typename T>
std::span<const T> FieldReader::Array(ambit_key key) {
  const ambit_field& field = Read(key);
  switch (field.type) {
    case AMBIT_TYPE_U8:
      return Convert<T, uint8_t>(field);
    case AMBIT_TYPE_I32:
      return Convert<T, int32_t>(field);
    case AMBIT_TYPE_U32:
      return Convert<T, uint32_t>(field);
    case AMBIT_TYPE_I64:
      return Convert<T, int64_t>(field);
    case AMBIT_TYPE_U64:
      return Convert<T, uint64_t>(field);
    case AMBIT_TYPE_F32:
      return Convert<T, float>(field);
    case AMBIT_TYPE_F64:
      return Convert<T, double>(field);
    default:
      RefuseField(key, "needs numbers");
  }
}

template std::span<const int32_t> FieldReader::Array(ambit_key);
template std::span<const uint32_t> FieldReader::Array(ambit_key);
template std::span<const int64_t> FieldReader::Array(ambit_key);
template std::span<const uint64_t> FieldReader::Array(ambit_key);
template std::span<const float> FieldReader::Array(ambit_key);
template std::span<const double> FieldReader::Array(ambit_key);

std::vector<double> FieldReader::RealsOrNone(ambit_key key) {
  const std::span<const double> values = ArrayOrNone<double>(key);
  return {values.begin(), values.end()};
}

int FieldReader::Choice(ambit_key key, int highest) {
  const int choice = Maybe<int32_t>(key).value_or(0);
  if (choice < 0 || choice > highest) RefuseField(key, std::to_string(choice) + " is out of range");
  return choice;
}

std::optional<std::chrono::milliseconds> FieldReader::Milliseconds(ambit_key key) {
  if (!Has(key)) return std::nullopt;
  const auto count = One<int64_t>(key);
  if (count < 0) RefuseField(key, std::to_string(count) + " is negative");
  return std::chrono::milliseconds(count);
}

std::vector<std::string_view> FieldReader::Texts(ambit_key key) {
  const ambit_field& field = Read(key);
  if (field.type == AMBIT_TYPE_CHAR) return {std::string_view(field.as.chars, field.size)};
  if (field.type != AMBIT_TYPE_TEXT) RefuseField(key, "needs text");
  std::vector<std::string_view> texts;
  texts.reserve(field.size);
  for (const ambit_text& text : ElementsOf<ambit_text>(field)) {
    if (text.size > kMaxElements) RefuseField(key, "has a text of more than 2^32 bytes");
    if (text.data == nullptr && text.size > 0) RefuseField(key, "has a text that is null");
    texts.emplace_back(text.data, text.size);
  }
  return texts;
}

std::string FieldReader::Text(ambit_key key) {
  const std::vector<std::string_view> texts = Texts(key);
  if (texts.size() != 1) RefuseSize(key, texts.size(), "1");
  return std::string(texts[0]);
}

template <typename Handle>
std::span<const Handle* const> FieldReader::Handles(ambit_key key, uint16_t type,
                                                    std::string_view wanted) {
  const ambit_field& field = Read(key);
  if (field.type != type) RefuseField(key, wanted);
  const auto handles = ElementsOf<const Handle*>(field);
  if (std::ranges::count(handles, nullptr) > 0) RefuseField(key, "has a handle that is null");
  return handles;
}

std::span<const ambit_watch* const> FieldReader::Watches(ambit_key key) {
  return Handles<ambit_watch>(key, AMBIT_TYPE_WATCH, "needs watches");
}

std::span<const ambit_region* const> FieldReader::Regions(ambit_key key) {
  return Handles<ambit_region>(key, AMBIT_TYPE_REGION, "needs regions");
}

const Region& FieldReader::OneRegion(ambit_key key) {
  const auto regions = Regions(key);
  if (regions.size() != 1) RefuseSize(key, regions.size(), "1");
  return regions[0]->region();
}

const Shape& FieldReader::OneShape(ambit_key key) {
  OneRegion(key);
  const Shape* shape = std::get_if<Shape>(&Regions(key)[0]->value);
  if (shape == nullptr) RefuseField(key, "needs a shape, not another kind of region");
  return *shape;
}

std::span<const double> FieldReader::Quaternions(ambit_key key) {
  const std::span<const double> values = Array<double>(key);
  if (values.size() % 4 != 0) RefuseSize(key, values.size(), "4 for each");
  if ((Find(key)->flags & AMBIT_XYZW) == 0) return values;
  const std::span<double> wxyz = Allocate<double>(values.size());
  for (size_t i = 0; i < values.size(); ++i) wxyz[i] = values[i % 4 == 0 ? i + 3 : i - 1];
  return wxyz;
}

TrackPlaces FieldReader::Places() {
  if (Has(AMBIT_ALONG))
    return AtAlongs(Array<double>(AMBIT_ALONG), ArrayOrNone<double>(AMBIT_OFFSET));
  return AtDistances(Array<TrackDistance>(AMBIT_TRACK_DISTANCE), ArrayOrNone<double>(AMBIT_CROSS));
}

IdParameter FieldReader::Ids(ambit_key key) {
  return IsEach(key) ? IdParameter(Array<EntityId>(key)) : IdParameter(One<EntityId>(key));
}

IdListParameter FieldReader::IdLists(ambit_key ids, ambit_key counts) {
  std::span<const EntityId> rest = Array<EntityId>(ids);
  if (!Has(counts) && !IsEach(ids)) return rest;
  const std::span<const uint32_t> sizes = Array<uint32_t>(counts);
  const size_t total = std::accumulate(sizes.begin(), sizes.end(), size_t{0});
  if (total != rest.size()) RefuseSize(ids, rest.size(), std::to_string(total));
  Column<std::vector<EntityId>> lists;
  for (const uint32_t size : sizes) {
    lists.values.emplace_back(rest.begin(), rest.begin() + size);
    rest = rest.subspan(size);
  }
  return lists;
}

PointParameter FieldReader::Points(ambit_key key) {
  const std::span<const double> values = Array<double>(key);
  if (values.empty() && !IsEach(key)) RefuseField(key, "is empty");
  PointParameter parameter{Column<double>()};
  Fill(values, key, parameter);
  return parameter;
}

OrientationParameter FieldReader::Orientations() {
  OrientationParameter parameter;
  if (!Has(AMBIT_ORIENTATION)) return parameter;
  Fill(Quaternions(AMBIT_ORIENTATION), AMBIT_ORIENTATION, parameter);
  if (!parameter.per_question && parameter.values.size() != 4) {
    RefuseSize(AMBIT_ORIENTATION, parameter.values.size(), "4");
  }
  return parameter;
}

}  // namespace ambit::c
