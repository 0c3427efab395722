// The memory that it takes to restore a world, whose whole request is held while it is built.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/world/settings.h"
#include "core/world/writes.h"

namespace ambit::core {
class Snapshot;
}  // namespace ambit::core

namespace ambit::server {

// The optional fields that a world's entities have been given. A column that one entity has is
// taken to be there for all, as it is in a request.
class GivenFields {
 public:
  // Counts what `writes`, which need not have been checked, gives. With no `world` to look in, each
  // placing and each name is taken to be new.
  void Add(const core::Writes& writes, int dimensions, const core::Snapshot* world);
  // Counts whatever `other` has more of. If it has just been recounted, takes its counts instead.
  void Merge(const GivenFields& other, bool recounted = false);
  // Whether so much has been taken to be new that it is worth recounting.
  bool IsRough() const { return guessed_bytes_ > size_t{256} << 10; }
  void Recount(const core::Snapshot& world);

  // The fields of this many entities, in their world and in the request that restores it.
  size_t StoredBytes(size_t entities) const;
  size_t RequestBytes(size_t entities) const;

 private:
  size_t ColumnBytes(size_t entities) const;

  std::array<uint16_t, 32> widths_{};  // By the field's number in Extras.
  // Of the names that are too long to lie within their column.
  size_t name_bytes_ = 0;
  size_t vehicles_ = 0;
  size_t guessed_bytes_ = 0;
};

// What the entities of a restore take of the server's memory: while its request is held, and once
// they have been added.
size_t RestoreRequestBytes(const core::WorldSettings& settings, size_t entities,
                           const GivenFields& fields);
size_t RestoredBytes(const core::WorldSettings& settings, size_t entities,
                     const GivenFields& fields);

// What is promised to a world with these entities: the most that they need to run or to be
// restored.
size_t PromisedBytes(const core::WorldSettings& settings, size_t entities,
                     const GivenFields& fields);

}  // namespace ambit::server
