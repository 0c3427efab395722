// Estimates of memory, made before it is spent. Each is meant to be a little too high.
#pragma once

#include <cstddef>
#include <span>

#include "core/watch/events.h"
#include "core/watch/watches.h"
#include "core/world/settings.h"
#include "core/world/writes.h"

namespace ambit::server {

// All that a world may come to need beside its entities, in as many copies as its history takes.
size_t PeakWorldBytes(const core::WorldSettings& settings);

// One entity in one copy of its world.
size_t EntityBytes(const core::WorldSettings& settings);
// All that one entity may come to need: in its world's history, in a spare copy for readers, and
// in a tick that moves everything.
size_t PeakEntityBytes(const core::WorldSettings& settings);

// The bodies and tracks that `writes` defines.
size_t DefinitionBytes(const core::Writes& writes);

// Before they have members.
size_t WatchBytes(std::span<const core::Watches> watches, size_t follows);

// Once they have been taken from the core.
size_t EventBytes(const core::Events& events);

// Planning and answering, apart from the rows.
size_t QuestionBytes(size_t queries, size_t questions, int threads);

}  // namespace ambit::server
