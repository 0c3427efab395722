#include "ambit/c/region.h"

#include <utility>

#include "client/c/src/field_reader.h"
#include "client/c/src/handles.h"

namespace ambit::c {
namespace {

Shape WithHeight(const GroundShape& shape, FieldReader& in) {
  return in.Has(AMBIT_HEIGHT) ? shape.Height(in.Points(AMBIT_HEIGHT)) : Shape(shape);
}

Shape ReadTrackRange(FieldReader& in) {
  TrackRange range(in.TextOrNone(AMBIT_TRACK));
  if (in.IsEach(AMBIT_TRACK_DISTANCE)) {
    range = range.Distances(Each(in.Array<TrackDistance>(AMBIT_TRACK_DISTANCE)));
  } else if (in.Has(AMBIT_TRACK_DISTANCE)) {
    const auto ends = in.Array<TrackDistance>(AMBIT_TRACK_DISTANCE, 2);
    range = range.Distances(ends[0], ends[1]);
  } else if (in.Has(AMBIT_ALONG)) {
    range = range.Alongs(in.Points(AMBIT_ALONG));
  }
  if (in.Has(AMBIT_CROSS)) range = range.Cross(in.Points(AMBIT_CROSS));
  return in.Flag(AMBIT_WHOLE_FAMILY) ? range.WholeFamily() : range;
}

Unblocked ReadUnblocked(FieldReader& in) {
  Unblocked test;
  if (in.Has(AMBIT_EYE_HEIGHT)) test = test.Eye(in.Number<double>(AMBIT_EYE_HEIGHT));
  if (in.Has(AMBIT_TARGET_HEIGHT)) test = test.Target(in.Number<double>(AMBIT_TARGET_HEIGHT));
  return in.Has(AMBIT_OBSTACLE_MASK) ? test.Obstacles(in.Number<uint64_t>(AMBIT_OBSTACLE_MASK))
                                     : test;
}

SightRules ReadSightRules(FieldReader& in) {
  SightRules rules{.on_ground = in.Flag(AMBIT_ON_GROUND)};
  if (in.Flag(AMBIT_UNBLOCKED)) rules.lines = ReadUnblocked(in);
  return rules;
}

Region ReadSeenBy(FieldReader& in) {
  const Region& viewers = in.OneRegion(AMBIT_OPERAND);
  SightRules rules = ReadSightRules(in);
  if (in.Has(AMBIT_SHARES_TAG)) rules.shares_tag = in.Number<uint64_t>(AMBIT_SHARES_TAG);
  return SeenBy(viewers, rules);
}

Region Join(FieldReader& in, Region (*join)(const Region&, const Region&)) {
  const auto operands = in.Regions(AMBIT_OPERAND);
  if (operands.empty()) FieldReader::RefuseField(AMBIT_OPERAND, "is empty");
  Region joined = operands[0]->region();
  for (const ambit_region* operand : operands.subspan(1)) joined = join(joined, operand->region());
  return joined;
}

ambit_region ReadRegion(int32_t kind, FieldReader& in) {
  const auto real = [&](ambit_key key) { return in.Number<double>(key); };
  switch (kind) {
    case AMBIT_REGION_SPHERE:
      return {Sphere(in.Points(AMBIT_CENTER), real(AMBIT_RADIUS))};
    case AMBIT_REGION_BOX:
      return {Box(in.Points(AMBIT_LOW), in.Points(AMBIT_HIGH))};
    case AMBIT_REGION_ORIENTED_BOX:
      return {
          OrientedBox(in.Points(AMBIT_CENTER), in.Points(AMBIT_HALF_EXTENTS), in.Orientations())};
    case AMBIT_REGION_CAPSULE:
      return {Capsule(in.Points(AMBIT_FROM), in.Points(AMBIT_TO), real(AMBIT_RADIUS))};
    case AMBIT_REGION_CONE:
      return {Cone(in.Points(AMBIT_FROM), in.Points(AMBIT_DIRECTION), real(AMBIT_HALF_ANGLE),
                   real(AMBIT_RANGE))};
    case AMBIT_REGION_AROUND:
      return {Around(real(AMBIT_RADIUS))};
    case AMBIT_REGION_CIRCLE:
      return {WithHeight(Circle(in.Points(AMBIT_CENTER), real(AMBIT_RADIUS)), in)};
    case AMBIT_REGION_SECTOR:
      return {WithHeight(Sector(in.Points(AMBIT_CENTER), in.Points(AMBIT_DIRECTION),
                                real(AMBIT_HALF_ANGLE), real(AMBIT_RADIUS)),
                         in)};
    case AMBIT_REGION_POLYGON:
      if (in.IsEach(AMBIT_POINTS)) Refuse("points", "are shared by every question");
      return {WithHeight(Polygon(in.Array<double>(AMBIT_POINTS)), in)};
    case AMBIT_REGION_TRACK_RANGE:
      return {ReadTrackRange(in)};
    case AMBIT_REGION_ANCHORED:
      return {Anchored(in.OneShape(AMBIT_OPERAND))};
    case AMBIT_REGION_TURNED:
      return {Turned(in.OneShape(AMBIT_OPERAND))};
    case AMBIT_REGION_CENTER:
      return {Center(in.OneShape(AMBIT_OPERAND))};
    case AMBIT_REGION_INSIDE:
      return {Inside(in.OneShape(AMBIT_OPERAND))};
    case AMBIT_REGION_ANY_TAG:
      return {AnyTag(in.Number<uint64_t>(AMBIT_TAGS))};
    case AMBIT_REGION_ALL_TAGS:
      return {AllTags(in.Number<uint64_t>(AMBIT_TAGS))};
    case AMBIT_REGION_SHARES_TAG:
      return {SharesTag(in.Number<uint64_t>(AMBIT_TAGS))};
    case AMBIT_REGION_IN_GROUP:
      return {InGroup(in.Number<uint64_t>(AMBIT_GROUP))};
    case AMBIT_REGION_SAME_GROUP:
      return {SameGroup()};
    case AMBIT_REGION_IN_PHASE:
      return {InPhase(in.Number<uint32_t>(AMBIT_PHASE))};
    case AMBIT_REGION_SAME_PHASE:
      return {SamePhase()};
    case AMBIT_REGION_IN_EXACT_PHASE:
      return {InExactPhase(in.Number<uint32_t>(AMBIT_PHASE))};
    case AMBIT_REGION_SAME_EXACT_PHASE:
      return {SameExactPhase()};
    case AMBIT_REGION_ANY_PHASE:
      return {AnyPhase()};
    case AMBIT_REGION_ONE_OF:
      return {OneOf(in.IdLists(AMBIT_ID, AMBIT_COUNT))};
    case AMBIT_REGION_VISIBLE:
      return {Visible(ReadSightRules(in))};
    case AMBIT_REGION_UNBLOCKED:
      return {ReadUnblocked(in)};
    case AMBIT_REGION_EVERYTHING:
      return {Everything()};
    case AMBIT_REGION_NOTHING:
      return {Nothing()};
    case AMBIT_REGION_EXPRESSION:
      return {Expression(in.Text(AMBIT_EXPRESSION))};
    case AMBIT_REGION_AND:
      return {Join(in, operator&&)};
    case AMBIT_REGION_OR:
      return {Join(in, operator||)};
    case AMBIT_REGION_NOT:
      return {!in.OneRegion(AMBIT_OPERAND)};
    case AMBIT_REGION_SEEN_BY:
      return {ReadSeenBy(in)};
    case AMBIT_REGION_MARGIN:
      return {Margin(in.OneRegion(AMBIT_OPERAND), real(AMBIT_MARGIN))};
    default:
      RefuseKind(kind);
  }
}

}  // namespace
}  // namespace ambit::c

using namespace ambit::c;

ambit_code ambit_region_new(int32_t kind, const ambit_field* fields, size_t count,
                            ambit_region** region) {
  return Guard([&] {
    ambit_region*& made = Output(region, "region");
    FieldReader in(fields, count);
    ambit_region read = ReadRegion(kind, in);
    in.Finish();
    made = new ambit_region(std::move(read));
  });
}

void ambit_region_free(ambit_region* region) { delete region; }
