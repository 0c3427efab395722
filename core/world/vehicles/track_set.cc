#include "core/world/vehicles/track_set.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"

namespace ambit::core {
namespace {

absl::Status OverLimit(std::string_view whole, size_t limit, std::string_view what) {
  return absl::ResourceExhaustedError(absl::StrCat("tracks: the ", std::string(whole),
                                                   " would pass the limit of ", limit, " ",
                                                   std::string(what)));
}

}  // namespace

absl::Status TrackSet::Define(std::span<const TrackDefinition> definitions) {
  if (definitions.size() > kMaxTracks) return OverLimit("tick", kMaxTracks, "tracks");
  size_t built = 0;
  std::vector<TrackId> defined;
  for (size_t i = 0; i < definitions.size(); ++i) {
    AMBIT_RETURN_IF_ERROR(Prefixed(absl::StrCat("tracks[", i, "]."), Define(definitions[i])));
    defined.push_back(Find(definitions[i].name));
    built += (*this)[defined.back()].segments();
    if (built > kMaxWorldSegments) return OverLimit("tick", kMaxWorldSegments, "segments");
  }
  if (ids_.size() > kMaxTracks) return OverLimit("world", kMaxTracks, "tracks");
  if (segments_ > kMaxWorldSegments) return OverLimit("world", kMaxWorldSegments, "segments");

  // Last, since a branch that does not fit its new parent may itself have been replaced.
  std::ranges::sort(defined);
  defined.erase(std::ranges::unique(defined).begin(), defined.end());
  for (const TrackId parent : defined) {
    for (const TrackId branch : branches(parent)) {
      absl::StatusOr<Track> mapped = (*this)[branch].MappedOnto((*this)[parent]);
      AMBIT_RETURN_IF_ERROR(Prefixed("tracks.", mapped.status()));
      entries_[branch].track = *std::move(mapped);
    }
  }
  return absl::OkStatus();
}

absl::Status TrackSet::Define(const TrackDefinition& definition) {
  const TrackId parent = Find(definition.parent);
  if (!definition.parent.empty() && parent == kNoTrackId) {
    return absl::NotFoundError(
        absl::StrCat("parent: there is no track named ", QuotedName(definition.parent)));
  }
  if (parent != family(parent)) {
    return FieldError("parent", absl::StrCat(QuotedName(definition.parent), " is itself a branch"));
  }
  TrackId id = Find(definition.name);
  if (id != kNoTrackId && (*this)[id].definition().parent != definition.parent) {
    const std::string& old = (*this)[id].definition().parent;
    return FieldError(
        "parent", absl::StrCat("the track ", QuotedName(definition.name),
                               " is already defined, and must keep ",
                               old.empty() ? "having no parent" : "its parent " + QuotedName(old)));
  }

  absl::StatusOr<Track> track =
      Track::Make(definition, parent == kNoTrackId ? nullptr : &(*this)[parent], mirrored_);
  AMBIT_RETURN_IF_ERROR(track.status());
  if (id == kNoTrackId) {
    id = Add(definition.name, parent);
  } else {
    segments_ -= (*this)[id].segments();
  }
  segments_ += track->segments();
  entries_[id].track = *std::move(track);
  return absl::OkStatus();
}

TrackId TrackSet::Add(const std::string& name, TrackId parent) {
  if (free_.empty()) {
    free_.push_back(entries_.size());
    entries_.emplace_back();
  }
  const TrackId id = free_.back();
  free_.pop_back();
  ids_[name] = id;
  entries_[id].family = parent == kNoTrackId ? id : parent;
  if (parent != kNoTrackId) {
    std::vector<TrackId>& siblings = entries_[parent].branches;
    siblings.insert(std::ranges::partition_point(
                        siblings, [&](TrackId other) { return (*this)[other].name() < name; }),
                    id);
  }
  return id;
}

void TrackSet::Remove(std::span<const std::string> names) {
  for (const std::string& name : names) {
    const TrackId id = Find(name);
    if (id == kNoTrackId) continue;
    std::erase(entries_[family(id)].branches, id);
    segments_ -= (*this)[id].segments();
    entries_[id] = {};
    free_.push_back(id);
    ids_.erase(name);
  }
}

}  // namespace ambit::core
