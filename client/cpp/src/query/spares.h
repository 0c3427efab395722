// Copies and frees the core's values with the memory that ambit/spare_columns.h keeps.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "ambit/spare_columns.h"
#include "core/schema/query.h"

namespace ambit::internal {

// Spares each column of a message, a part of a region or a variant of them, at any depth.
template <typename T>
void SpareAll(T& value) noexcept {
  if constexpr (requires { value.capacity(); } && !std::is_same_v<T, std::string>) {
    if constexpr (std::is_same_v<T, std::vector<core::Region>>) {
      for (core::Region& operand : value) SpareAll(operand);
    }
    if constexpr (!core::Message<typename T::value_type> ||
                  std::is_same_v<T, std::vector<core::Region>>) {
      if (value.capacity() > 0) Spare(value);
    }
  } else if constexpr (std::is_same_v<T, core::Region>) {
    SpareAll(value.part);
  } else if constexpr (requires { value.valueless_by_exception(); }) {
    if (!value.valueless_by_exception()) std::visit([](auto& held) { SpareAll(held); }, value);
  } else if constexpr (requires { value.has_value(); }) {
    if (value) SpareAll(*value);
  } else {
    if constexpr (requires { value.operands; }) SpareAll(value.operands);
    if constexpr (core::Message<T>) {
      core::ForEachField(
          []<typename Member>(const core::Field& /*field*/, Member&& member) {
            if constexpr (std::is_reference_v<Member>) {
              SpareAll(member);
            } else if (member.Get() != nullptr) {
              SpareAll(*member.Get());
            }
          },
          value);
    }
  }
}

// Assigns a variant of messages, with the columns of numbers in spare memory.
template <typename Variant>
void CopyToSpares(const Variant& from, Variant& to) {
  std::visit(
      [&to]<typename Held>(const Held& held) {
        Held& copy = to.template emplace<Held>();
        if constexpr (core::Message<Held>) {
          core::ForEachField(
              []<typename Member>(const core::Field& /*field*/, Member&& column,
                                  const auto& values) {
                if constexpr (core::Numbers<Member>) {
                  using Value = std::remove_cvref_t<decltype(values[0])>;
                  if (!values.empty()) column = TakeSpare<Value>(values.size());
                }
              },
              copy, held);
        }
        copy = held;
      },
      from);
}

// Blocks of this size hold a RegionPart or a Question, and the counts of its references.
struct SpareBlock {
  alignas(std::max_align_t) std::byte bytes[448];  // NOLINT(*-avoid-c-arrays)
};
SpareBlock* TakeSpareBlock();
void Spare(SpareBlock* block) noexcept;

template <typename T>
struct SpareAllocator {
  using value_type = T;  // NOLINT(readability-identifier-naming)

  SpareAllocator() = default;
  template <typename Other>
  explicit SpareAllocator(const SpareAllocator<Other>& /*other*/) {}
  bool operator==(const SpareAllocator&) const = default;

  // NOLINTBEGIN(readability-identifier-naming)
  static T* allocate(size_t /*one*/) {
    static_assert(sizeof(T) <= sizeof(SpareBlock));
    return reinterpret_cast<T*>(TakeSpareBlock());
  }
  static void deallocate(T* block, size_t /*one*/) { Spare(reinterpret_cast<SpareBlock*>(block)); }
  // NOLINTEND(readability-identifier-naming)
};

// A shared value in a spare block. It has `void SpareColumns()`, which is called last.
template <typename T>
std::shared_ptr<T> ShareInSpare(T value) {
  struct Held : T {
    explicit Held(T&& moved) : T(std::move(moved)) {}
    ~Held() { this->SpareColumns(); }
  };
  return std::allocate_shared<Held>(SpareAllocator<Held>(), std::move(value));
}

}  // namespace ambit::internal
