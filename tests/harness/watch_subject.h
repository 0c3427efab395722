#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "tests/harness/subject.h"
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
  std::vector<std::pair<oracle::Key, oracle::Id>> due;
  std::vector<oracle::Id> teleported_ids;
  Observed changed;

  bool operator==(const Report&) const = default;
};

// The parties to a world are numbered: first the streams of ticks, then subscribers. A stream
// connects when it is first used.
inline constexpr size_t kStreams = 2;
inline constexpr size_t kParties = 6;
constexpr bool WantsPositions(size_t party) { return party >= kStreams && party % 2 == 1; }

// A world of the product's and its watches, reached in some way.
class WatchSubject {
 public:
  virtual ~WatchSubject() = default;

  virtual Report Tick(size_t stream, const oracle::Writes& writes,
                      const oracle::WatchChanges& changes) = 0;

  // Connects a subscriber, which hears of changes to the fields that are asked for.
  virtual void Subscribe(size_t subscriber, const oracle::Options& fields) = 0;

  // Makes a subscriber's changes, if any, and takes every update up to the present.
  virtual std::vector<Report> Read(size_t subscriber, const oracle::WatchChanges& changes) = 0;

  // Returns once the world knows that the party has gone, which leaves it with so many `watches`.
  virtual void HangUp(size_t party, size_t watches) = 0;

  // Kills the server, and returns once a new one has so many `watches` again. Reports then go on
  // from `version`.
  virtual void Kill(uint64_t /*version*/, size_t /*watches*/) {
    throw std::logic_error("there is no server to kill");
  }

  // For failure messages.
  virtual std::string Name() const = 0;

  // Whether it takes all that the wire does. If not, it takes no Watch::members, and one drop,
  // template or list of follows in each of a subscriber's requests, and
  // positions among a subscriber's fields also ask for Report::positions.
  virtual bool IsDirect() const = 0;
};

using WatchSubjects = std::vector<std::unique_ptr<WatchSubject>>;

// Gives subjects that each have a new, empty world with these settings.
using WatchSubjectMaker = std::function<WatchSubjects(const oracle::Settings&)>;

}  // namespace ambit::test
