#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tests/oracle/timeline.h"
#include "tests/oracle/watch.h"

namespace ambit::test {

// Numbered as in the protocol.
enum class Change : uint8_t { kEntered, kReplaced, kBand, kEnded, kRemoved, kCapped, kUnmatched };

struct Event {
  oracle::Key key = 0;
  oracle::Id id = 0;
  Change change = Change::kEntered;
  uint32_t band = 0;

  auto operator<=>(const Event&) const = default;
};

// The events in one reply or update, in the order given.
struct Report {
  std::string error;
  uint64_t version = 0;
  std::vector<Event> events;
  std::vector<oracle::Key> ended;
  std::vector<oracle::Id> located_ids;
  std::vector<double> positions;

  bool operator==(const Report&) const = default;
};

// The parties to a world are numbered: first the streams of ticks, then subscribers. Each connects
// when it is first used.
inline constexpr size_t kStreams = 2;
inline constexpr size_t kParties = 6;
constexpr bool WantsPositions(size_t party) { return party >= kStreams && party % 2 == 1; }

// A world of the product's and its watches, reached in some way.
class WatchSubject {
 public:
  virtual ~WatchSubject() = default;

  virtual Report Tick(size_t stream, const oracle::Writes& writes,
                      const oracle::WatchChanges& changes) = 0;

  // Makes a subscriber's changes, if any, and takes every update up to the present.
  virtual std::vector<Report> Read(size_t subscriber, const oracle::WatchChanges& changes) = 0;

  // Returns once the world knows that the party has gone.
  virtual void HangUp(size_t party) = 0;

  // For failure messages.
  virtual std::string Name() const = 0;

  // Whether it takes all that the wire does. If not, it takes no Watch::members, and one drop,
  // template or list of follows in each of a subscriber's requests.
  virtual bool IsDirect() const = 0;
};

using WatchSubjects = std::vector<std::unique_ptr<WatchSubject>>;

// Gives subjects that each have a new, empty world with these settings.
using WatchSubjectMaker = std::function<WatchSubjects(const oracle::Settings&)>;

}  // namespace ambit::test
