// How writers and subscribers come back after a lost connection or a restart.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/tick/tick.h"
#include "core/writers/recovery.h"
#include "proto/wire/messages.h"
#include "server/access/gate.h"
#include "server/session/engine.h"

namespace ambit::server {

// Finds the world that `request` names. If the request comes from before a restart, creates the
// world as OpenWorld() does.
absl::StatusOr<std::shared_ptr<core::World>> WorldToResume(Engine& engine,
                                                           const wire::ResumeRequest& request,
                                                           Right right);

// Serves the Resume call for a writer.
absl::Status Resume(Engine& engine, const wire::ResumeRequest& request, wire::ResumeReply& reply);

// Serves the CloseWriter call for a writer.
wire::CloseWriterReply CloseWriter(Engine& engine, const wire::CloseWriterRequest& request);

// Deletes a world, and tells the writers that would otherwise restore it.
absl::Status DeleteWorld(Engine& engine, const std::string& name);

// If a restore's bodies and tracks are a large share of the memory, takes those that are new to the
// world out of `writes`, and defines them a few at a time. Each is then admitted by what those
// before it really took. After an error, which starts with the field, `writes` is good only for
// clearing.
absl::Status DefineAhead(Engine& engine, const std::shared_ptr<core::World>& world,
                         core::TickRunner& runner, core::Writes& writes);

// The world of a subscriber's first request. It may wait for one, until `cancelled` is true.
absl::StatusOr<std::shared_ptr<core::World>> FindWorldToWatch(
    Engine& engine, const wire::SubscribeRequest& first, Right right,
    const std::function<bool()>& cancelled);

absl::StatusOr<core::Recovery> DecodeRecovery(const Engine& engine, wire::Recovery recovery);

}  // namespace ambit::server
