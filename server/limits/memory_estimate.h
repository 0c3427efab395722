// The server's one estimate of the memory that work will take, made before it is spent. Each figure
// is meant to be a little too high. MemoryBudget decides what fits.
#pragma once

#include <cstddef>
#include <span>

#include "core/schema/values.h"
#include "core/tick/tick.h"
#include "core/watch/events.h"
#include "core/world/settings.h"
#include "core/world/writes.h"
#include "server/limits/limits.h"

namespace ambit::server {

// One entity in one copy of its world.
size_t EntityBytes(const core::WorldSettings& settings);
// All that one entity may come to need: in its world's history, in a spare copy for readers, and
// in a tick that moves everything.
size_t PeakEntityBytes(const core::WorldSettings& settings);
// All that a world with this many entities may come to need.
size_t PeakWorldBytes(const core::WorldSettings& settings, size_t entities);

// The bodies and tracks that `writes` defines.
size_t DefinitionBytes(const core::Writes& writes);
size_t LevelBytes(const core::Tick& tick);

// New watches and follows, before they have members.
size_t WatchBytes(std::span<const core::Watches> watches, size_t follows);

// Reading a request whose values take `parsed` bytes, onto earlier parts whose values take
// `earlier`.
size_t RequestBytes(size_t parsed, size_t earlier = 0);

// Planning and answering a tick's queries on this many threads, apart from their rows.
size_t QuestionBytes(const core::Tick& tick, const ServerLimits& limits, int threads);

// The most bytes of rows, as the core counts them, that can be worked out in `memory`.
size_t AnswerBytesWithin(size_t memory);

// Events that have been taken from the core.
size_t EventBytes(const core::Events& events);

// A tick's answers and events, while its reply is written.
size_t ResultBytes(const core::TickResult& result, const ServerLimits& limits);

}  // namespace ambit::server
