#include "client/cpp/src/tick/encode_track.h"

#include <vector>

namespace ambit::internal {
namespace {

using google::protobuf::RepeatedField;

template <typename From, typename To>
void Gather(const std::vector<From>& column, std::span<const size_t> rows, RepeatedField<To>* out) {
  out->Reserve(static_cast<int>(rows.size()));
  for (const size_t row : rows) out->AddAlreadyReserved(static_cast<To>(column[row]));
}

}  // namespace

void EncodeBody(const Body& body, v1::Body& out) {
  out.set_name(body.name);
  out.mutable_centers()->Add(body.centers.begin(), body.centers.end());
  out.mutable_radii()->Add(body.radii.begin(), body.radii.end());
}

void EncodeTrack(const Track& track, v1::Track& out) {
  const auto copy = [](const std::vector<double>& column, RepeatedField<double>* field) {
    field->Add(column.begin(), column.end());
  };
  out.set_name(track.name);
  copy(track.points, out.mutable_points());
  copy(track.bezier, out.mutable_bezier());
  copy(track.left, out.mutable_left());
  copy(track.right, out.mutable_right());
  out.set_open(track.open);
  out.set_spacing(track.spacing);
  copy(track.racing_line, out.mutable_racing_line());
  out.set_parent(track.parent);
  copy(track.parent_alongs, out.mutable_parent_alongs());
}

TrackInfo DecodeTrack(const v1::TrackInfo& info) {
  const auto copy = [](const RepeatedField<double>& field) {
    return std::vector<double>(field.begin(), field.end());
  };
  const v1::Track& track = info.track();
  return {.track = {.name = track.name(),
                    .points = copy(track.points()),
                    .bezier = copy(track.bezier()),
                    .left = copy(track.left()),
                    .right = copy(track.right()),
                    .open = track.open(),
                    .spacing = track.spacing(),
                    .racing_line = copy(track.racing_line()),
                    .parent = track.parent(),
                    .parent_alongs = copy(track.parent_alongs())},
          .length = info.length(),
          .segments = info.segments()};
}

void EncodePlacings(const Writes& writes, std::span<const size_t> rows, v1::Placings& out) {
  using Kind = Writes::PlacingForm::Kind;
  const Writes::Placings& placings = writes.placings;
  const Writes::PlacingForm& form = writes.placing_forms[placings.forms[rows.front()]];
  out.set_track(form.track);
  Gather(placings.ids, rows, out.mutable_ids());
  switch (form.kind) {
    case Kind::kNearest:
      break;
    case Kind::kInLap:
      Gather(placings.forward, rows, out.mutable_laps());
      break;
    case Kind::kDistance:
      Gather(placings.forward, rows, out.mutable_places()->mutable_distances());
      Gather(placings.across, rows, out.mutable_places()->mutable_crosses());
      break;
    case Kind::kAlong:
      Gather(placings.forward, rows, out.mutable_places()->mutable_alongs());
      Gather(placings.across, rows, out.mutable_places()->mutable_offsets());
      break;
  }
}

}  // namespace ambit::internal
