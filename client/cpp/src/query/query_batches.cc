#include "client/cpp/src/query/query_batches.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <cstring>
#include <string_view>
#include <type_traits>
#include <variant>

namespace ambit::internal {
namespace {

// So few queries gain little, and each then meets the tick's limits alone.
constexpr size_t kQueriesSentAlone = 32;
// A query is compared with so many of the latest batches.
constexpr size_t kOpenBatches = 32;
// These keep a template far below the size of a message.
constexpr size_t kMostQuestions = 8192;
constexpr size_t kMostBytesPerQuestion = 1024;

// Calls `on_column` with each column that a template may vary, and `on_form` with the bytes of all
// else. Returns false if the value has a part that cannot be joined.
template <typename T>
bool Walk(T& value, const auto& on_form, const auto& on_column) {
  using Value = std::remove_const_t<T>;
  const auto note = [&](size_t number) {
    const auto narrow = static_cast<uint16_t>(std::min<size_t>(number, UINT16_MAX));
    on_form(&narrow, sizeof narrow);
  };
  const auto walk = [&](auto& inner) { return Walk(inner, on_form, on_column); };
  if constexpr (core::Number<Value>) {
    on_form(&value, sizeof value);
    return true;
  } else if constexpr (core::Numbers<Value> || std::is_same_v<Value, std::string>) {
    note(value.size());
    on_form(value.data(), value.size() * sizeof(value[0]));
    return true;
  } else if constexpr (std::is_same_v<Value, std::vector<core::Region>>) {
    note(value.size());
    return std::ranges::all_of(value, walk);
  } else if constexpr (std::is_same_v<Value, core::Region>) {
    note(value.part.index());
    return !core::Is<core::IdLists, core::TrackRange>(value) && std::visit(walk, value.part);
  } else if constexpr (requires { value.has_value(); }) {
    note(value.has_value());
    return !value.has_value() || walk(*value);
  } else if constexpr (requires { value.Get(); }) {
    note(value.Get() != nullptr);
    return value.Get() == nullptr || walk(*value.Get());
  } else if constexpr (core::Message<Value>) {
    bool joinable = true;
    const auto visit = [&]<typename Member>(const core::Field& field, Member&& member) {
      if constexpr (core::Numbers<Member>) {
        if (field.rows != core::Rows::kList) {
          note(member.size());
          if (!member.empty()) on_column(field, member);
          return;
        }
      }
      joinable &= walk(member);
    };
    core::ForEachField(visit, value);
    return joinable;
  } else if constexpr (requires { value.operands; }) {
    return walk(value.operands);
  } else {
    return false;
  }
}

}  // namespace

bool QueryBatches::Add(const core::Query& query, size_t index, uint32_t ticket) {
  if (index < kQueriesSentAlone || query.questions != 1 || query.races() ||
      std::holds_alternative<core::Pairs>(query.collision)) {
    return false;
  }
  std::array<char, kMostBytesPerQuestion> form;
  std::array<char, kMostBytesPerQuestion> row;
  size_t form_size = 0;
  size_t row_size = 0;
  const auto append = [](auto& to, size_t& size, const void* bytes, size_t count)
                          __attribute__((always_inline)) {
                            if (count > 0 && size + count <= to.size())
                              std::memcpy(to.data() + size, bytes, count);
                            size += count;
                          };
  const bool joinable = Walk(
      query,
      [&](const void* bytes, size_t count)
          __attribute__((always_inline)) { append(form, form_size, bytes, count); },
      [&](const core::Field& /*field*/, const auto& column) {
        append(row, row_size, column.data(), column.size() * sizeof(column[0]));
      });
  if (!joinable || std::max(form_size, row_size) > kMostBytesPerQuestion) return false;

  const std::span<Batch> open =
      std::span(batches_).first(used_).last(std::min(used_, kOpenBatches));
  const auto found = std::find_if(open.rbegin(), open.rend(), [&](const Batch& batch) {
    return batch.form_ == std::string_view(form.data(), form_size);
  });
  const bool joins = found != open.rend() && found->tickets_.size() < kMostQuestions;
  if (!joins && used_ == batches_.size()) batches_.emplace_back();
  Batch& batch = joins ? *found : batches_[used_++];
  if (!joins) {
    batch.first_ = index;
    batch.form_.assign(form.data(), form_size);
    batch.rows_.clear();
    batch.tickets_.clear();
  }
  if (batch.tickets_.size() == 1) batch.model_ = query;
  batch.rows_.append(row.data(), row_size);
  batch.tickets_.push_back(ticket);
  return joins;
}

void QueryBatches::Batch::MakeTemplate(core::Query& query) const {
  const size_t questions = tickets_.size();
  assert(questions > 1);
  const size_t stride = rows_.size() / questions;
  const char* first = rows_.data();
  const auto gather = [&](const core::Field& field, auto& column) {
    const size_t width = column.size();
    const size_t bytes = width * sizeof(column[0]);
    // Anchors are the one column that cannot be shared on the wire.
    bool shared = &field != &core::schema::Query::kAnchors;
    for (size_t i = 1; shared && i < questions; ++i) {
      shared = std::memcmp(first, first + i * stride, bytes) == 0;
    }
    column.resize(shared ? width : questions * width);
    for (size_t i = 0; !shared && i < questions; ++i) {
      std::memcpy(&column[i * width], first + i * stride, bytes);
    }
    first += bytes;
  };
  query = model_;
  Walk(query, [](const void* /*bytes*/, size_t /*count*/) {}, gather);
  query.questions = questions;
}

}  // namespace ambit::internal
