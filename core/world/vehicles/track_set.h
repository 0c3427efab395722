#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "core/track/track.h"

namespace ambit::core {

// A track's number in one version of a world.
using TrackId = uint32_t;
inline constexpr TrackId kNoTrackId = 0;

// A world's tracks and their families.
class TrackSet {
 public:
  // `mirrored` is the world's Space::mirrored().
  explicit TrackSet(bool mirrored) : mirrored_(mirrored) {}

  bool empty() const { return ids_.empty(); }
  // kNoTrackId if there is no such track.
  TrackId Find(std::string_view name) const {
    const auto found = ids_.find(name);
    return found == ids_.end() ? kNoTrackId : found->second;
  }
  // Requires the id of a track that exists.
  const Track& operator[](TrackId id) const {
    assert(entries_[id].track.has_value());
    return *entries_[id].track;
  }
  // The track that heads the family: the parent of a branch, or else the track itself. kNoTrackId
  // for kNoTrackId.
  TrackId family(TrackId id) const { return entries_[id].family; }
  // By name.
  std::span<const TrackId> branches(TrackId id) const { return entries_[id].branches; }
  std::vector<const Track*> List() const {
    std::vector<const Track*> tracks;
    tracks.reserve(ids_.size());
    for (const auto& [name, id] : ids_) tracks.push_back(&(*this)[id]);
    return tracks;
  }

  // Requires that each has passed CheckTrack(). One whose name is in use keeps its number. An error
  // starts with the field, and leaves the set part changed.
  absl::Status Define(std::span<const TrackDefinition> definitions);
  // Requires that no branch outlives its parent. Ignores unknown names.
  void Remove(std::span<const std::string> names);

 private:
  struct Entry {
    std::optional<Track> track;
    TrackId family = kNoTrackId;
    std::vector<TrackId> branches;
  };

  absl::Status Define(const TrackDefinition& definition);
  TrackId Add(const std::string& name, TrackId parent);

  bool mirrored_;
  std::vector<Entry> entries_{1};
  std::vector<TrackId> free_;
  std::map<std::string, TrackId, std::less<>> ids_;
  size_t segments_ = 0;
};

}  // namespace ambit::core
