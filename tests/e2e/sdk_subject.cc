#include "tests/e2e/sdk_subject.h"

#include <cstddef>
#include <cstdint>

#include "tests/support/columns.h"

namespace ambit::test {
namespace {

// Says an oracle's query in the SDK's words.
class QueryBuilder {
 public:
  QueryBuilder(const oracle::Query& query, size_t dimensions)
      : query_(query), dimensions_(dimensions) {}

  Query Build() {
    Region region = ToRegion(RegionsOf(query_));
    const std::vector<EntityId> anchors = AnchorsOf(query_);
    // The SDK learns the number of questions from the anchors or from a column.
    if (query_.questions.size() > 1 && anchors.empty() && !has_column_) {
      region = region && AllTags(Each(std::vector<uint64_t>(query_.questions.size())));
    }
    Query query(region);
    if (!anchors.empty()) query.ForEach(anchors);
    const std::vector<double> from = ColumnOf(query_.questions, &oracle::Question::distance_from);
    if (!from.empty()) query.From(Points(from));

    const oracle::Options& options = query_.options;
    if (options.include_anchor) query.IncludeAnchor();
    if (options.conservative) query.Conservative();
    if (options.order == oracle::Order::kId) query.OrderById();
    if (options.order == oracle::Order::kDistance) query.OrderByDistance();
    if (options.limit) query.Limit(*options.limit);
    if (options.count_only) query.CountOnly();
    if (options.positions) query.WithPositions();
    if (options.radii) query.WithRadii();
    if (options.tags) query.WithTags();
    if (options.distances) query.WithDistances();
    return query;
  }

 private:
  template <typename T>
  Parameter<T> Values(const std::vector<T>& column) {
    if (column.size() == 1) return column[0];
    has_column_ = true;
    return Each(column);
  }

  PointParameter Points(const std::vector<double>& column) {
    if (column.size() == dimensions_) return column;
    has_column_ = true;
    return Each(column);
  }

  static Shape Qualified(Shape shape, bool anchored, oracle::Match match) {
    if (anchored) shape = Anchored(shape);
    if (match == oracle::Match::kTouches) return shape;
    return match == oracle::Match::kCenter ? Center(shape) : Inside(shape);
  }

  Region Join(const oracle::Compound& compound, const Parts& parts) {
    const bool all = compound.op == oracle::Operator::kAnd;
    if (compound.operands.empty()) return all ? Everything() : Nothing();
    Region region = ToRegion(OperandsOf(parts, 0));
    for (size_t i = 1; i < compound.operands.size(); ++i) {
      const Region operand = ToRegion(OperandsOf(parts, i));
      region = all ? region && operand : region || operand;
    }
    return compound.op == oracle::Operator::kNot ? !region : region;
  }

  Region ToRegion(const Parts& parts) {
    const oracle::Cases convert = {
        [&](const oracle::Compound& compound) { return Join(compound, parts); },
        [&](const oracle::Sphere& sphere) -> Region {
          const Parameter<double> radius = Values(ColumnOf(parts, &oracle::Sphere::radius));
          if (sphere.center.empty()) return Qualified(Around(radius), false, sphere.match);
          return Qualified(Sphere(Points(ColumnOf(parts, &oracle::Sphere::center)), radius),
                           sphere.anchored, sphere.match);
        },
        [&](const oracle::Box& box) -> Region {
          return Qualified(Box(Points(ColumnOf(parts, &oracle::Box::lo)),
                               Points(ColumnOf(parts, &oracle::Box::hi))),
                           box.anchored, box.match);
        },
        [&](const oracle::AnyTag&) {
          return AnyTag(Values(ColumnOf(parts, &oracle::AnyTag::mask)));
        },
        [&](const oracle::AllTags&) {
          return AllTags(Values(ColumnOf(parts, &oracle::AllTags::mask)));
        },
    };
    return std::visit(convert, parts[0]->part);
  }

  const oracle::Query& query_;
  const size_t dimensions_;
  bool has_column_ = false;
};

}  // namespace

Status AddWrites(const oracle::Writes& writes, Tick& tick) {
  for (const EntityId id : writes.removes) tick.Remove(id);
  for (const auto& [id, entity] : writes.upserts) {
    Status status = tick.Upsert({id, entity.position, entity.radius, entity.tags});
    if (!status.ok()) return status;
  }
  for (const oracle::Patch& patch : writes.patches) {
    Status status = patch.radius ? tick.SetRadius(patch.id, *patch.radius) : Status();
    if (!status.ok()) return status;
    if (patch.tags) tick.SetTags(patch.id, *patch.tags);
    if (patch.clear_tags) tick.RemoveTags(patch.id, *patch.clear_tags);
    if (patch.set_tags) tick.AddTags(patch.id, *patch.set_tags);
  }
  for (const auto& [id, position] : writes.moves) {
    Status status = tick.Move(id, position);
    if (!status.ok()) return status;
  }
  return {};
}

ObservedTick SdkSubject::Run(const oracle::Writes& writes,
                             const std::vector<oracle::Query>& queries) {
  tick_.Clear();
  if (const Status added = AddWrites(writes, tick_); !added.ok()) return {added.message()};
  std::vector<QueryTicket> tickets;
  for (const oracle::Query& query : queries) {
    const Result<QueryTicket> ticket = tick_.Ask(QueryBuilder(query, world_.dimensions()).Build());
    if (!ticket.ok()) return {ticket.status().message()};
    tickets.push_back(*ticket);
  }
  const Result<Reply> reply = world_.Run(tick_);
  if (!reply.ok()) return {"the tick failed: " + reply.status().message()};

  ObservedTick tick{.version = reply->version()};
  for (const QueryTicket ticket : tickets) {
    const Answers answers = (*reply)[ticket];
    std::vector<Observed>& observed = tick.answers.emplace_back();
    for (size_t i = 0; i < answers.size(); ++i) {
      const Answer answer = answers[i];
      const bool anchor_missing = answer.status.code() == Code::kNotFound;
      if (!answer.status.ok() && !anchor_missing) return {answer.status.message()};
      observed.push_back(Observe(answer, anchor_missing));
    }
  }
  return tick;
}

}  // namespace ambit::test
