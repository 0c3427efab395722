// A query or a watch is built as the core's own values. What these cannot say is which columns the
// game gave with Each(), and so how many questions there are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ambit/parameter.h"
#include "core/schema/checks.h"

namespace ambit::internal {

// Which of a message's fields were given, by number.
struct Given {
  // Each stores a parameter in its member.
  template <typename T>
  void Set(const core::Field& field, std::vector<T>& member, Values<T> parameter) {
    // An orientation that is shared and empty is unturned.
    const bool none = field.holds == core::Holds::kOrientation && parameter.values.empty();
    Note(field, parameter.per_question, !none);
    member.swap(parameter.values);
  }
  void Set(const core::Field& field, std::string& member, std::string name) {
    Note(field, false, true);
    member = std::move(name);
  }
  // Takes note of the lists themselves, as `counts`.
  void Set(core::IdLists& member, const IdListParameter& lists);

  void Note(const core::Field& field, bool per_question, bool otherwise_shared) {
    const uint32_t bit = 1U << field.number;
    each = per_question ? each | bit : each & ~bit;
    shared = !per_question && otherwise_shared ? shared | bit : shared & ~bit;
  }

  uint32_t each = 0;
  uint32_t shared = 0;
};

// Finds how many questions a template has. The columns that have a row for each must agree, and any
// other must be one row. An error starts with the field.
class QuestionCounter {
 public:
  explicit QuestionCounter(size_t dimensions) : dimensions_(dimensions) {}

  size_t questions() const { return questions_.value_or(1); }

  // Takes note of something that has this many rows.
  absl::Status CountRows(const char* name, size_t rows);

  template <core::Message M>
  absl::Status Count(const M& message, Given given) {
    absl::Status status;
    core::ForEachField(
        [&]<typename T>(const core::Field& field, const T& member) {
          const bool each = (given.each >> field.number & 1) != 0;
          if (!status.ok() || !(each || (given.shared >> field.number & 1) != 0)) return;
          if constexpr (core::Numbers<T>) status = CountColumn(field, member.size(), each);
          if constexpr (std::is_same_v<T, std::string>) status = CheckGivenName(field, member);
        },
        message);
    return status;
  }

 private:
  absl::Status CountColumn(const core::Field& field, size_t size, bool each);
  absl::Status CheckGivenName(const core::Field& field, const std::string& name) const;

  const size_t dimensions_;
  std::optional<size_t> questions_;
  const char* counted_ = nullptr;  // What set `questions_`.
};

}  // namespace ambit::internal
