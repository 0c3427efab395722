#pragma once

#include <memory>
#include <string>
#include <thread>

#include "client/cpp/src/transport/connection.h"
#include "grpcpp/client_context.h"
#include "grpcpp/completion_queue.h"
#include "grpcpp/generic/generic_stub.h"

namespace ambit::internal {

// One streaming call. Each of the first flags says that an operation is pending, and is its tag.
struct StreamCall {
  void Start(const Connection& connection, const std::shared_ptr<grpc::Channel>& channel,
             const std::string& method, bool wait_for_server, grpc::CompletionQueue& queue);

  bool may_write() const { return !writing && !write_failed && !read_failed; }
  void Write(const grpc::ByteBuffer& bytes);
  // Keeps a read pending if `wanted`. Once one has failed, it asks for the status instead.
  void ReadOrFinish(bool wanted = true);
  // Takes note that the read or the write with this tag is over.
  void Complete(const void* tag, bool ok);

  bool writing = false;
  bool reading = false;
  bool finishing = false;
  bool write_failed = false;
  bool read_failed = false;

  grpc::ClientContext context;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream;
  std::string token;
  grpc::ByteBuffer received;
  grpc::Status status;
};

// Wakes and joins the thread that drives a queue, which has been told to stop, and frees the queue
// and its cancelled call, if any. It returns soon even if the server is frozen.
void CloseQueue(std::thread& driver, const std::shared_ptr<grpc::CompletionQueue>& queue,
                std::shared_ptr<StreamCall> call);

}  // namespace ambit::internal
