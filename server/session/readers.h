// What a read-only token may do, and use. An SDK marks its ticks for recovery whether or not they
// write, so a reader's are taken, but leave no trace on the world's writers.
#pragma once

#include "absl/status/status.h"
#include "core/tick/tick.h"
#include "proto/wire/messages.h"
#include "server/session/engine.h"

namespace ambit::server {

// The refusal "token: is read-only, and may not ACTION".
absl::Status ReadOnlyError(const char* action);

// The readers' own limit, where the game's is `limit`. At least 1.
size_t ReadersShare(size_t limit, const ServerLimits& limits);
// The refusal of a reader at its share of a limit, where `what` is such as "streams".
absl::Status PastReadersShare(const char* field, const char* what);

// The options of readers' ticks: the engine's, with the readers' share of its limits on watches.
core::TickOptions ReaderOptions(Engine& engine);
// The memory that counts against the readers' budget.
size_t ReaderMemoryInUse(const Engine& engine);

// Whether readers' watches hold enough memory to be worth taking back for the game.
bool ReadersHoldMuch(const Engine& engine);
// Ends the calls of all readers that watch.
void EvictReaders(Engine& engine);

// Refuses a tick that writes. From any other tick, removes what would make a version or speak for
// a writer.
absl::Status ConfineReader(const Engine& engine, core::Tick& tick);

// Answers Resume as for a writer that has lost nothing, once others have brought the world back.
absl::Status ResumeReader(Engine& engine, const wire::ResumeRequest& request,
                          wire::ResumeReply& reply);

}  // namespace ambit::server
