#include "client/cpp/src/query/given.h"

#include <string_view>

#include "absl/strings/str_cat.h"

namespace ambit::internal {

void Given::Set(core::IdLists& member, const IdListParameter& lists) {
  Note(core::schema::IdLists::kCounts, lists.per_question, false);
  for (const std::vector<EntityId>& ids : lists.values) {
    if (lists.per_question) member.counts.push_back(ids.size());
    member.ids.insert(member.ids.end(), ids.begin(), ids.end());
  }
}

absl::Status QuestionCounter::CountRows(const char* name, size_t rows) {
  if (!questions_) {
    questions_ = rows;
    counted_ = name;
  }
  if (rows == *questions_) return absl::OkStatus();
  return core::FieldError(
      name, absl::StrCat("has ", rows, " rows, but ", counted_, " has ", *questions_));
}

absl::Status QuestionCounter::CountColumn(const core::Field& field, size_t size, bool each) {
  const size_t width = field.Width(dimensions_);
  if (each && size % width == 0) return CountRows(field.name, size / width);
  if (!each && size == width) return absl::OkStatus();
  return core::FieldError(
      field.name,
      !each && field.in_space()
          ? absl::StrCat("has ", size, " coordinates, but the world has ", width, " dimensions")
          : absl::StrCat("has ", size, " values, but needs ", width, each ? " a question" : ""));
}

absl::Status QuestionCounter::CheckGivenName(const core::Field& field,
                                             const std::string& name) const {
  AMBIT_RETURN_IF_ERROR(core::RefuseIf(field.name == std::string_view("track") && dimensions_ < 2,
                                       field.name, "needs 2 dimensions or more"));
  return core::CheckName(field.name, name);
}

}  // namespace ambit::internal
