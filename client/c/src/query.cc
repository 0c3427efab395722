#include "ambit/c/query.h"

#include "client/c/src/field_reader.h"
#include "client/c/src/field_values.h"
#include "client/c/src/handles.h"

struct ambit_tracker {  // NOLINT(readability-identifier-naming)
  ambit::ContactTracker tracker;
};

namespace ambit::c {
namespace {

// Reads what every kind takes, which is the last of its fields.
template <typename Kind>
Kind WithOptions(Kind query, FieldReader& in) {
  if (in.Has(AMBIT_WHERE)) {
    for (const ambit_region* region : in.Regions(AMBIT_WHERE)) query.Where(region->region());
  }
  in.ReadAnchorsInto(query);
  if (in.Has(AMBIT_LIMIT)) query.Limit(in.One<uint32_t>(AMBIT_LIMIT));
  if (in.Flag(AMBIT_COUNT_ONLY)) query.CountOnly();
  if (in.Has(AMBIT_AT_VERSION)) {
    query.AtVersion(in.One<uint64_t>(AMBIT_AT_VERSION));
  } else if (in.Has(AMBIT_AT_FRAME)) {
    query.AtFrame(in.One<uint64_t>(AMBIT_AT_FRAME));
  } else if (in.Has(AMBIT_AT_TIME)) {
    query.AtTime(in.One<double>(AMBIT_AT_TIME));
  }
  if (in.Has(AMBIT_AHEAD)) query.Ahead(in.One<double>(AMBIT_AHEAD));
  in.ReadColumnsInto(query);
  in.Finish();
  return query;
}

Query ReadSelect(FieldReader& in) {
  Query query;
  if (in.Flag(AMBIT_INCLUDE_ANCHOR)) query.IncludeAnchor();
  if (in.Flag(AMBIT_CONSERVATIVE)) query.Conservative();
  const int order = in.Choice(AMBIT_ORDER, AMBIT_ORDER_DISTANCE);
  if (order == AMBIT_ORDER_ID) query.OrderById();
  if (order == AMBIT_ORDER_DISTANCE) query.OrderByDistance();
  if (in.Has(AMBIT_FROM)) query.From(in.Points(AMBIT_FROM));
  if (in.Has(AMBIT_WITHIN)) query.Within(in.Number<double>(AMBIT_WITHIN));
  return query;
}

template <typename Kind>
Query Masked(Kind query, FieldReader& in) {
  if (in.Has(AMBIT_OBSTACLE_MASK)) query.Obstacles(in.Number<uint64_t>(AMBIT_OBSTACLE_MASK));
  return query;
}

template <typename Kind>
Query Placed(Kind query, FieldReader& in) {
  const int placement = in.Choice(AMBIT_PLACEMENT, AMBIT_PLACEMENT_TURNED);
  if (placement == AMBIT_PLACEMENT_ANCHORED) query.Anchored();
  if (placement == AMBIT_PLACEMENT_TURNED) query.Turned();
  return Masked(std::move(query), in);
}

Cast ReadCast(FieldReader& in) {
  Cast cast(in.Points(AMBIT_FROM), in.Points(AMBIT_TO));
  if (in.Has(AMBIT_RADIUS)) cast.Radius(in.Number<double>(AMBIT_RADIUS));
  if (in.Has(AMBIT_BODY)) cast.Body(in.Text(AMBIT_BODY), in.Orientations());
  return cast;
}

LineOfSight ReadLine(FieldReader& in) {
  LineOfSight line(in.Ids(AMBIT_ANCHOR), in.Ids(AMBIT_OTHER_ID));
  if (in.Has(AMBIT_EYE_HEIGHT)) line.Eye(in.Number<double>(AMBIT_EYE_HEIGHT));
  if (in.Has(AMBIT_TARGET_HEIGHT)) line.Target(in.Number<double>(AMBIT_TARGET_HEIGHT));
  return line;
}

Ground ReadGround(FieldReader& in) {
  Ground ground(in.Points(AMBIT_POSITION));
  if (in.Has(AMBIT_STEP)) ground.Step(in.Number<double>(AMBIT_STEP));
  return ground;
}

Fit ReadFit(FieldReader& in) {
  if (!in.Has(AMBIT_BODY)) return Fit(in.OneShape(AMBIT_SHAPE));
  return {in.Text(AMBIT_BODY), in.Points(AMBIT_POSITION), in.Orientations()};
}

Pairs ReadPairs(FieldReader& in) {
  Pairs pairs;
  const auto masks = in.ArrayOrNone<uint64_t>(AMBIT_LAYERS);
  if (masks.size() % 2 != 0) FieldReader::RefuseSize(AMBIT_LAYERS, masks.size(), "2 for each");
  for (size_t i = 0; i < masks.size(); i += 2) pairs.Layer(masks[i], masks[i + 1]);
  if (in.Has(AMBIT_SECONDS)) pairs.Within(in.One<double>(AMBIT_SECONDS));
  if (in.Flag(AMBIT_SKIP_SAME_GROUP)) pairs.SkipSameGroup();
  return pairs;
}

Project ReadProject(FieldReader& in) {
  Project project(in.Text(AMBIT_TRACK), in.Array<double>(AMBIT_POINTS));
  if (in.Flag(AMBIT_FOLLOW)) project.Follow();
  if (in.Has(AMBIT_ALONG)) project.FollowFrom(in.Array<double>(AMBIT_ALONG));
  return project;
}

Neighbors ReadNeighbors(FieldReader& in) {
  Neighbors neighbors(in.Ids(AMBIT_ANCHOR));
  if (in.Flag(AMBIT_BEHIND)) neighbors.Behind();
  if (in.Has(AMBIT_WITHIN)) neighbors.Within(in.Number<double>(AMBIT_WITHIN));
  if (in.Flag(AMBIT_WHOLE_FAMILY)) neighbors.WholeFamily();
  return neighbors;
}

Overtake ReadOvertake(FieldReader& in) {
  Overtake overtake(in.Ids(AMBIT_ANCHOR));
  if (in.Has(AMBIT_WITHIN)) overtake.Within(in.Number<double>(AMBIT_WITHIN));
  if (in.Has(AMBIT_CLEARANCE)) overtake.Clearance(in.Number<double>(AMBIT_CLEARANCE));
  if (in.Has(AMBIT_LEAD)) overtake.Lead(in.Number<double>(AMBIT_LEAD));
  return overtake;
}

Steer ReadSteer(FieldReader& in) {
  Steer steer =
      in.Has(AMBIT_LEAD_DISTANCE)
          ? Steer::ByDistance(in.Ids(AMBIT_ANCHOR), in.Number<TrackDistance>(AMBIT_LEAD_DISTANCE))
          : Steer(in.Ids(AMBIT_ANCHOR), in.Number<double>(AMBIT_LEAD));
  if (in.Has(AMBIT_CROSS)) steer.Cross(in.Number<double>(AMBIT_CROSS));
  if (in.Has(AMBIT_TRACK)) steer.Toward(in.Text(AMBIT_TRACK));
  return steer;
}

Query ReadKind(int32_t kind, FieldReader& in) {
  switch (kind) {
    case AMBIT_ASK_SELECT:
      return ReadSelect(in);
    case AMBIT_ASK_CAST:
      return Placed(ReadCast(in), in);
    case AMBIT_ASK_LINE_OF_SIGHT:
      return Masked(ReadLine(in), in);
    case AMBIT_ASK_COURSE:
      return Masked(
          Course(in.Ids(AMBIT_ANCHOR), in.Points(AMBIT_VELOCITY), in.Number<double>(AMBIT_SECONDS)),
          in);
    case AMBIT_ASK_FIT:
      return Placed(ReadFit(in), in);
    case AMBIT_ASK_TOUCH:
      return Touch(in.Ids(AMBIT_ANCHOR), in.Ids(AMBIT_OTHER_ID));
    case AMBIT_ASK_PAIRS:
      return ReadPairs(in);
    case AMBIT_ASK_OBSTACLE_CONTACTS:
      return Masked(ObstacleContacts(in.Ids(AMBIT_ANCHOR)), in);
    case AMBIT_ASK_GROUND:
      return Placed(ReadGround(in), in);
    case AMBIT_ASK_PROJECT:
      return ReadProject(in);
    case AMBIT_ASK_LOCATE:
      return Locate(in.Text(AMBIT_TRACK), in.Places());
    case AMBIT_ASK_STANDINGS:
      return Standings(in.Text(AMBIT_TRACK));
    case AMBIT_ASK_GAP:
      return Gap(in.Ids(AMBIT_ANCHOR), in.Ids(AMBIT_OTHER_ID));
    case AMBIT_ASK_NEIGHBORS:
      return ReadNeighbors(in);
    case AMBIT_ASK_OVERTAKE:
      return ReadOvertake(in);
    case AMBIT_ASK_STEER:
      return ReadSteer(in);
    default:
      RefuseKind(kind);
  }
}

template <typename Kind>
void Ask(const Kind& query, ambit_tick* tick, uint32_t* number) {
  const QueryTicket ticket = Take(Require(tick, "tick").tick.Ask(query));
  if (number != nullptr) *number = ticket.index;
}

}  // namespace
}  // namespace ambit::c

using namespace ambit::c;

ambit_code ambit_tick_ask(ambit_tick* tick, int32_t kind, const ambit_field* fields, size_t count,
                          uint32_t* query) {
  return Guard([&] {
    FieldReader in(fields, count);
    Ask(WithOptions(ReadKind(kind, in), in), tick, query);
  });
}

ambit_code ambit_tracker_new(const ambit_field* fields, size_t count, ambit_tracker** tracker) {
  return Guard([&] {
    ambit_tracker*& made = Output(tracker, "tracker");
    FieldReader in(fields, count);
    made = new ambit_tracker{ambit::ContactTracker(WithOptions(ReadPairs(in), in))};
  });
}

void ambit_tracker_free(ambit_tracker* tracker) { delete tracker; }

ambit_code ambit_tracker_ask(const ambit_tracker* tracker, ambit_tick* tick, uint32_t* query) {
  return Guard([&] { Ask(Require(tracker, "tracker").tracker.NextQuery(), tick, query); });
}

ambit_code ambit_tracker_apply(ambit_tracker* tracker, const ambit_reply* reply, uint32_t query) {
  return Guard([&] { Check(Require(tracker, "tracker").tracker.Apply(AnswersOf(reply, query))); });
}

ambit_code ambit_tracker_get(const ambit_tracker* tracker, ambit_key key, ambit_field* value) {
  return Give(key, value, [&] {
    const ambit::ContactTracker& held = Require(tracker, "tracker").tracker;
    switch (key) {
      case AMBIT_TOUCHING:
        return FieldOf(held.touching());
      case AMBIT_BEGUN:
        return FieldOf(held.begun());
      case AMBIT_ENDED:
        return FieldOf(held.ended());
      case AMBIT_BEGUN_ROW:
        return FieldOf(held.begun_rows());
      default:
        RefuseKey(key);
    }
  });
}
