#pragma once

#include <memory>
#include <mutex>

#include "absl/base/thread_annotations.h"
#include "ambit/status.h"
#include "client/cpp/src/transport/connection.h"
#include "proto/wire/messages.h"

namespace ambit::internal {

// Tells the server that a writer is closing, and so has not vanished. It then waits while others
// take what the writer leaves, and gives up after ClientOptions::writer_patience with no progress.
// It is sent once, when the object is destroyed or the process exits normally, and never by a
// forked child.
//
// Threads: safe.
class ClosingNotice {
 public:
  // `connection` must outlive the object.
  ClosingNotice(const Connection& connection, wire::CloseWriterRequest request);
  ~ClosingNotice();
  ClosingNotice(const ClosingNotice&) = delete;
  ClosingNotice& operator=(const ClosingNotice&) = delete;

  // Notes the channel that the writer's ticks go on. Until then there is nobody to tell.
  void Use(std::shared_ptr<grpc::Channel> channel);

 private:
  static void SendAll();
  Status Send();

  const Connection& connection_;
  const wire::CloseWriterRequest request_;
  std::mutex mutex_;
  std::shared_ptr<grpc::Channel> channel_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace ambit::internal
