#include "core/writers/ownership.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "absl/strings/str_cat.h"

namespace ambit::core {

void Ownership::Attach(uint64_t writer) {
  const std::lock_guard lock(mutex_);
  ++writers_[writer].streams;
}

std::optional<Instant> Ownership::Detach(uint64_t writer, Instant now) {
  const std::lock_guard lock(mutex_);
  const auto entry = writers_.find(writer);
  assert(entry != writers_.end() && entry->second.streams > 0);
  Writer& known = entry->second;
  if (--known.streams > 0) return std::nullopt;
  if (known.owns) return known.deadline = now + known.grace;
  writers_.erase(entry);
  return std::nullopt;
}

bool Ownership::DetachUnlessOwner(uint64_t writer) {
  const std::lock_guard lock(mutex_);
  const auto entry = writers_.find(writer);
  assert(entry != writers_.end() && entry->second.streams > 0);
  if (entry->second.owns) return false;
  if (--entry->second.streams == 0) writers_.erase(entry);
  return true;
}

bool Ownership::IsOwner(uint64_t writer) const {
  const std::lock_guard lock(mutex_);
  const auto entry = writers_.find(writer);
  return entry != writers_.end() && entry->second.owns;
}

absl::Status Ownership::CheckRoom(uint64_t writer, size_t most_owners) const {
  const std::lock_guard lock(mutex_);
  assert(writers_.contains(writer));
  if (owners_ < most_owners || writers_.at(writer).owns) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrCat("grace: the world would pass the limit of ",
                                                   most_owners, " writers that own entities"));
}

bool Ownership::Claim(uint64_t writer, double grace) {
  const std::lock_guard lock(mutex_);
  assert(writers_.contains(writer));
  Writer& known = writers_.find(writer)->second;
  known.grace = std::chrono::round<Instant::duration>(std::chrono::duration<double>(grace));
  if (std::exchange(known.owns, true)) return false;
  ++owners_;
  return true;
}

std::optional<Instant> Ownership::ListDue(Instant now, std::vector<uint64_t>& due) const {
  const std::lock_guard lock(mutex_);
  std::optional<Instant> next;
  for (const auto& [writer, known] : writers_) {
    if (known.streams > 0) continue;
    if (known.deadline <= now) {
      due.push_back(writer);
    } else {
      next = std::min(next.value_or(known.deadline), known.deadline);
    }
  }
  return next;
}

void Ownership::Disown(const std::vector<uint64_t>& writers) {
  const std::lock_guard lock(mutex_);
  for (const uint64_t writer : writers) {
    if (const auto known = writers_.find(writer); known != writers_.end()) Disown(known);
  }
}

void Ownership::DisownAll() {
  const std::lock_guard lock(mutex_);
  for (auto next = writers_.begin(); next != writers_.end();) Disown(next++);
}

void Ownership::Disown(Writers::iterator writer) {
  if (std::exchange(writer->second.owns, false)) --owners_;
  if (writer->second.streams == 0) writers_.erase(writer);
}

}  // namespace ambit::core
