#include "core/world/timeline.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"

namespace ambit::core {
namespace {

using Held = std::span<const Dating>;

std::string Text(uint64_t number) { return absl::StrCat(number); }
std::string Text(double number) { return RealText(number); }

// `key` gives a version's value of the field, if it has one.
template <typename T, typename Key>
absl::Status NotHeld(const char* field, T wanted, Held held, Key key) {
  std::optional<std::pair<T, T>> range;
  for (const Dating& dating : held) {
    const std::optional<T> value = key(dating);
    if (!value) continue;
    range = range ? std::pair(std::min(range->first, *value), std::max(range->second, *value))
                  : std::pair(*value, *value);
  }
  const bool skipped = range && range->first < wanted && wanted < range->second;
  return absl::OutOfRangeError(absl::StrCat(
      "moment.", field, ": ", Text(wanted), skipped ? " was given by no tick" : " is not held",
      "; the world holds ",
      range ? absl::StrCat(field, "s ", Text(range->first), " to ", Text(range->second))
            : absl::StrCat("no tick that gave a ", field)));
}

template <typename Key>
absl::StatusOr<Interval> LocateLast(const char* field, uint64_t wanted, Held held, Key key) {
  for (size_t i = held.size(); i-- > 0;) {
    if (key(held[i]) == wanted) return Interval{i, i};
  }
  return NotHeld(field, wanted, held, key);
}

absl::StatusOr<Interval> LocateTime(double wanted, Held held) {
  const auto time_of = [](const Dating& dating) { return dating.clock.time; };
  // Of several versions with one time, as when there are several writers, the last stands for it.
  std::optional<std::pair<size_t, double>> after;
  for (size_t i = held.size(); i-- > 0;) {
    const std::optional<double> time = time_of(held[i]);
    if (!time || (after && *time == after->second)) continue;
    // The game's clock was set back after this, so the earlier times belong to another run.
    if (after && *time > after->second)
      return NotHeld("time", wanted, held.subspan(i + 1), time_of);
    if (*time == wanted) return Interval{i, i};
    if (*time < wanted && after && wanted < after->second) {
      return Interval{i, after->first, (wanted - *time) / (after->second - *time)};
    }
    after = {i, *time};
  }
  return NotHeld("time", wanted, held, time_of);
}

}  // namespace

absl::StatusOr<Interval> FindInterval(Held held, const Moment& moment) {
  if (moment.past == Moment::Past::kTime) return LocateTime(moment.time, held);
  if (moment.past == Moment::Past::kFrame) {
    return LocateLast("frame", moment.number, held,
                      [](const Dating& dating) { return dating.clock.frame; });
  }
  return LocateLast("version", moment.number, held,
                    [](const Dating& dating) { return dating.version; });
}

}  // namespace ambit::core
