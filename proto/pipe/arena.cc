#include "proto/pipe/arena.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <utility>

namespace ambit::wire {
namespace {

// A whole number of pages on any machine.
constexpr size_t kStatesBytes = size_t{64} << 10;
constexpr size_t kFileBytes = kStatesBytes + 2 * kArenaBytes;
constexpr size_t kLineBytes = 64;
constexpr int kSeals = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL;

}  // namespace

Descriptor SharedMemory::MakeFile() {
  // Passing the limit on a file's size would end the process.
  if (rlimit most; getrlimit(RLIMIT_FSIZE, &most) != 0 || most.rlim_cur < kFileBytes) {
    return Descriptor();
  }
  Descriptor file(memfd_create("ambit", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  const bool made =
      ftruncate(file.get(), kFileBytes) == 0 && fcntl(file.get(), F_ADD_SEALS, kSeals) == 0;
  return made ? std::move(file) : Descriptor();
}

bool SharedMemory::MayMap() {
  rlimit most;
  return getrlimit(RLIMIT_AS, &most) == 0 && most.rlim_cur == RLIM_INFINITY;
}

std::shared_ptr<SharedMemory> SharedMemory::Map(const Descriptor& file) {
  struct stat about;
  if (fstat(file.get(), &about) != 0 || std::cmp_not_equal(about.st_size, kFileBytes) ||
      (fcntl(file.get(), F_GET_SEALS) & kSeals) != kSeals) {
    return nullptr;
  }
  void* const start = mmap(nullptr, kFileBytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (start == MAP_FAILED) return nullptr;
  // A core dump would fill in every page, and a huge page would pass the room.
  madvise(start, kFileBytes, MADV_DONTDUMP);
  madvise(start, kFileBytes, MADV_NOHUGEPAGE);
  return std::make_shared<SharedMemory>(static_cast<char*>(start));
}

SharedMemory::~SharedMemory() { munmap(start_, kFileBytes); }

ArenaState& SharedMemory::state(Direction direction) const {
  return reinterpret_cast<ArenaState*>(start_)[static_cast<size_t>(direction)];
}

char* SharedMemory::bytes(Direction direction) const {
  return start_ + kStatesBytes + static_cast<size_t>(direction) * kArenaBytes;
}

void SharedMemory::Discard(Direction direction) const {
  madvise(bytes(direction), kArenaBytes, MADV_REMOVE);
}

void Arena::Attach(std::shared_ptr<SharedMemory> memory) {
  memory_ = std::move(memory);
  attached_ = true;
}

char* Arena::Lend(size_t bytes) {
  if (!attached()) return nullptr;
  const uint32_t others = state().held++;
  if (others == 0) top_ = 0;
  const size_t start = (top_ + kLineBytes - 1) / kLineBytes * kLineBytes;
  if ((others & ArenaState::kShut) != 0 || !MakeRoom(start + bytes)) {
    Release();
    return nullptr;
  }
  top_ = start + bytes;
  return this->bytes() + start;
}

bool Arena::Extend(std::span<char> loan, size_t bytes) {
  const size_t start = OffsetOf(loan.data());
  if (start + loan.size() != top_ || !MakeRoom(start + bytes)) return false;
  top_ = start + bytes;
  return true;
}

std::optional<std::string_view> Arena::Find(size_t offset, size_t size) const {
  if (!attached() || offset + size > room()) return std::nullopt;
  return std::string_view(bytes() + offset, size);
}

bool Arena::Release() { return (state().held-- & ArenaState::kShut) == 0; }

size_t Arena::room() const { return std::min<size_t>(state().room, kArenaBytes); }

}  // namespace ambit::wire
