#pragma once

#include <cstddef>
#include <span>

#include "ambit/track.h"
#include "ambit/v1/entities.pb.h"
#include "ambit/v1/track.pb.h"
#include "client/cpp/src/tick/writes.h"

namespace ambit::internal {

void EncodeBody(const Body& body, v1::Body& out);
void EncodeTrack(const Track& track, v1::Track& out);
TrackInfo DecodeTrack(const v1::TrackInfo& info);

// `rows` are of `writes.placings`. There is at least one, and all have one form.
void EncodePlacings(const Writes& writes, std::span<const size_t> rows, v1::Placings& out);

}  // namespace ambit::internal
