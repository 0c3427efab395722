// What a subscriber is told of its members, beside their events.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "core/base/buffer.h"
#include "core/query/answers/answers.h"
#include "core/watch/events.h"
#include "core/watch/row_changes.h"

namespace ambit::core {

inline constexpr size_t kFieldNumbers = std::numeric_limits<FieldBits>::digits;

Fields FieldsOf(FieldBits bits);

// The values that one consumer asked for.
struct Interest {
  // The lists of Events that an entity is to be in.
  enum News : uint8_t { kLocated = 1, kChanged = 2 };

  static Interest Of(bool positions, const Fields& fields);

  FieldBits all() const { return located | changed; }
  // The News of a member in which `fields` have changed.
  uint8_t NewsOf(FieldBits fields) const {
    return ((fields & located) != 0 ? kLocated : 0) | ((fields & changed) != 0 ? kChanged : 0);
  }

  FieldBits located = 0;  // For Events::positions: kPositionBit or none.
  FieldBits changed = 0;  // For Events::changed.
};

// A row for each of some entities, in no set order. Reusing the object reuses its memory.
struct EntityValues {
  size_t size() const { return news.size(); }
  void Clear();
  // Appends the `picked` rows of `from`.
  void Append(const EntityValues& from, std::span<const uint32_t> picked);
  // Fills the lists of `events` that `interest` asks for. Teleports count from `first_version` on.
  // Requires that no id is repeated.
  void Encode(const Interest& interest, uint64_t first_version, Events& events) const;

  AnswerColumns columns;  // The ids, and each field of the consumer's Interest.
  Buffer<uint8_t> news;
  Buffer<uint64_t> teleported_at;  // The last version that teleported each, or 0.
};

// The bytes that the values in some columns of answers take.
size_t BytesOfColumns(const auto& columns) {
  size_t bytes = 0;
  ForEachField(
      [&bytes]<typename Column>(const Field& /*field*/, const Column& column) {
        bytes += column.size() * sizeof(column[0]);
        if constexpr (!Numbers<Column>) {
          for (const auto& name : column) bytes += name.size();
        }
      },
      columns);
  return bytes;
}

}  // namespace ambit::core
