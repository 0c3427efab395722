// The memory that a client and the server share for one call. docs/shared-memory.md has the design.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "proto/descriptor.h"
#include "proto/wire/writer.h"

namespace ambit::wire {

// Address space only: an arena has pages no further than its room.
inline constexpr size_t kArenaBytes = size_t{64} << 20;

enum class Direction : uint8_t { kRequests, kReplies };

// What both ends see of an arena. The server trusts none of it.
struct alignas(128) ArenaState {
  // Added to `held` while nothing may be lent. A message that is read meanwhile may be lost.
  static constexpr uint32_t kShut = 1U << 31;

  std::atomic<uint32_t> held;  // How many messages are being written, or have yet to be read.
  std::atomic<uint32_t> room;  // How many bytes the server allows.
};

// A mapping of a page of states, and an arena for each direction.
class SharedMemory {
 public:
  // A file that cannot change its size, and so never faults. Invalid if none can be had.
  static Descriptor MakeFile();
  // False in a process whose address space is limited, which a few mappings would use up.
  static bool MayMap();
  // Null if it fails, or the file is not such a one.
  static std::shared_ptr<SharedMemory> Map(const Descriptor& file);

  explicit SharedMemory(char* start) : start_(start) {}
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  ArenaState& state(Direction direction) const;
  char* bytes(Direction direction) const;
  // Gives an arena's pages back to the kernel, whoever else has them mapped.
  void Discard(Direction direction) const;

 private:
  char* const start_;
};

// The memory for messages in one direction. They are laid end to end, and from the start again
// whenever the receiver has read them all, so a steady stream uses the same few pages.
//
// Threads: one at a time lends, and any may call the rest.
class Arena : public Lender {
 public:
  explicit Arena(Direction direction) : direction_(direction) {}

  // Until then, it has no room.
  void Attach(std::shared_ptr<SharedMemory> memory);

  char* Lend(size_t bytes) override;
  bool Extend(std::span<char> loan, size_t bytes) override;
  void TakeBack() override { Release(); }

  size_t OffsetOf(const char* loan) const { return loan - bytes(); }
  // A message that the peer has sent. Empty if it does not lie within the room.
  std::optional<std::string_view> Find(size_t offset, size_t size) const;
  // Ends the reading of one. Returns false if the server may have discarded it meanwhile.
  bool Release();

 protected:
  bool attached() const { return attached_; }
  // These require that it is.
  ArenaState& state() const { return memory_->state(direction_); }
  void Discard() const { memory_->Discard(direction_); }

  virtual size_t room() const;
  // Returns whether the room is, or has been made, at least so large.
  virtual bool MakeRoom(size_t bytes) { return bytes <= room(); }

 private:
  char* bytes() const { return memory_->bytes(direction_); }

  const Direction direction_;
  std::shared_ptr<SharedMemory> memory_;
  std::atomic<bool> attached_ = false;
  size_t top_ = 0;  // The end of the last loan.
};

}  // namespace ambit::wire
