#include "client/cpp/src/watch/encode_watch.h"

#include <numeric>
#include <string>

#include "absl/strings/str_cat.h"
#include "client/cpp/src/limits.h"
#include "client/cpp/src/query/region_part.h"
#include "proto/wire/writer.h"

namespace ambit::internal {
namespace {

absl::Status Build(const WatchSettings& settings, int dimensions, std::optional<size_t> count,
                   core::Watches& out) {
  using Schema = core::schema::Watches;
  out = {.include_anchor = settings.include_anchor, .bands = settings.bands};
  Given given;
  const auto give = [&given](const core::Field& field, auto& member, const auto& parameter) {
    if (parameter) given.Set(field, member, *parameter);
  };
  give(Schema::kAnchors, out.anchors, settings.anchors);
  give(Schema::kLeaveMargin, out.leave_margin, settings.leave_margin);
  give(Schema::kCap, out.cap, settings.cap);
  give(Schema::kBudget, out.budget, settings.budget);
  give(Schema::kDistanceFrom, out.distance_from, settings.distance_from);

  QuestionCounter counter(dimensions);
  AMBIT_RETURN_IF_ERROR(count ? counter.CountRows("the list of watches", *count)
                              : absl::OkStatus());
  AMBIT_RETURN_IF_ERROR(counter.Count(out, given));
  AMBIT_RETURN_IF_ERROR(Flatten(settings.region, "region", counter, out.region));
  if (settings.stay) {
    AMBIT_RETURN_IF_ERROR(Flatten(*settings.stay, "stay", counter, out.stay.emplace()));
  }
  if (settings.always) Given().Set(out.always, *settings.always);
  if (settings.always && settings.always->per_question) {
    AMBIT_RETURN_IF_ERROR(counter.CountRows("always", out.always.counts.size()));
  }

  const core::Limits limits;
  if (counter.questions() > limits.watches) {
    return core::FieldError("watches", absl::StrCat("are more than ", limits.watches));
  }
  out.keys.resize(counter.questions());
  // Anchors are the one column that cannot be shared on the wire.
  if (settings.anchors && !settings.anchors->per_question) {
    out.anchors.assign(out.keys.size(), settings.anchors->values[0]);
  }
  AMBIT_RETURN_IF_ERROR(
      core::CheckTemplate(out, dimensions, limits, core::Expressions::kLeftToTheServer));
  wire::Writer bytes;
  bytes.PutFields(out);
  return core::RefuseIf(bytes.size() > kMaxWatchesBytes, "watches", "are larger than 128 MiB");
}

// Copies the members of a template, and of the columns that have a row for each watch only `rows`.
struct RowCopier {
  template <typename T>
  void operator()(const core::Field& field, T&& to, const auto& from) const {
    if constexpr (core::Numbers<T>) {
      const size_t width = field.Width(dimensions);
      if (field.rows == core::Rows::kList || from.size() != count * width) return void(to = from);
      for (const uint32_t row : rows) {
        to.insert(to.end(), from.begin() + row * width, from.begin() + (row + 1) * width);
      }
    } else if constexpr (std::is_scalar_v<std::remove_reference_t<T>> ||
                         std::is_same_v<T, std::string&>) {
      to = from;
    }
  }

  core::IdLists Copy(const core::IdLists& lists) const {
    if (lists.counts.empty()) return lists;
    std::vector<size_t> starts(count);
    std::exclusive_scan(lists.counts.begin(), lists.counts.end(), starts.begin(), size_t{0});
    core::IdLists some;
    for (const uint32_t row : rows) {
      const auto ids = std::span(lists.ids).subspan(starts[row], lists.counts[row]);
      some.ids.insert(some.ids.end(), ids.begin(), ids.end());
      some.counts.push_back(ids.size());
    }
    return some;
  }

  core::Region Copy(const core::Region& region) const {
    if (const auto* lists = std::get_if<core::IdLists>(&region.part)) return {Copy(*lists)};
    if (core::Is<core::Expression>(region)) return region;
    return std::visit(
        [this]<typename Part>(const Part& from) {
          Part to;
          if constexpr (core::Message<Part>) core::ForEachField(*this, to, from);
          if constexpr (requires { to.operands; }) {
            for (const core::Region& operand : from.operands) to.operands.push_back(Copy(operand));
          }
          return core::Region{std::move(to)};
        },
        region.part);
  }

  size_t dimensions;
  size_t count;
  std::span<const uint32_t> rows;
};

}  // namespace

Result<core::Watches> MakeTemplate(const WatchSettings& settings, size_t dimensions,
                                   std::optional<size_t> count) {
  core::Watches watches;
  const absl::Status status = Build(settings, static_cast<int>(dimensions), count, watches);
  if (status.ok()) return watches;
  return Status(Code::kInvalidArgument, std::string(status.message()));
}

void EncodeWatches(const core::Watches& all, size_t dimensions, std::span<const uint32_t> rows,
                   core::Watches& out) {
  using Schema = core::schema::Watches;
  const RowCopier copier{dimensions, all.keys.size(), rows};
  core::ForEachField(
      [&](const core::Field& field, auto& to, const auto& from) {
        if (&field != &Schema::kKeys && &field != &Schema::kMemberBands) copier(field, to, from);
      },
      out, all);
  out.region = copier.Copy(all.region);
  if (all.stay) out.stay = copier.Copy(*all.stay);
  out.always = copier.Copy(all.always);
}

void EncodeMembers(const MemberSet& members, core::Watches& out) {
  out.members.counts.push_back(members.ids.size());
  out.members.ids.insert(out.members.ids.end(), members.ids.begin(), members.ids.end());
  for (size_t i = 0; i < members.ids.size(); ++i) out.member_bands.push_back(members.band(i));
}

}  // namespace ambit::internal
