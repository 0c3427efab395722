#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <string>
#include <thread>

#include "ambit/v1/ambit.grpc.pb.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/server_builder.h"

namespace ambit::test {

// Stands between the SDK and a real server, and holds replies back or breaks streams on demand.
class FaultyRelay final : public v1::Ambit::Service {
 public:
  FaultyRelay(const std::string& listen, const std::string& server)
      : stub_(grpc::CreateChannel(server, grpc::InsecureChannelCredentials())),
        server_(grpc::ServerBuilder()
                    .AddListeningPort(listen, grpc::InsecureServerCredentials())
                    .RegisterService(this)
                    .BuildAndStart()) {}

  ~FaultyRelay() override {
    Release();
    server_->Shutdown(std::chrono::system_clock::now());
  }

  void Hold() { held_ = true; }
  void Release() {
    held_ = false;
    held_.notify_all();
  }

  // The stream breaks in place of passing on the reply with that frame. The server has applied it.
  void LoseReplyTo(uint64_t frame) { lost_frame_ = frame; }
  // The same for the next update.
  void LoseNextUpdate() { lose_update_ = true; }

  grpc::Status GetWorld(grpc::ServerContext*, const v1::GetWorldRequest* request,
                        v1::WorldInfo* info) override {
    grpc::ClientContext context;
    return stub_.GetWorld(&context, *request, info);
  }

  grpc::Status Resume(grpc::ServerContext*, const v1::ResumeRequest* request,
                      v1::ResumeReply* reply) override {
    grpc::ClientContext context;
    return stub_.Resume(&context, *request, reply);
  }

  grpc::Status Tick(grpc::ServerContext* call,
                    grpc::ServerReaderWriter<v1::TickReply, v1::TickRequest>* client) override {
    grpc::ClientContext context;
    return Forward(*call, *client, context, *stub_.Tick(&context),
                   [this](const v1::TickReply& reply) { return reply.frame() == lost_frame_; });
  }

  grpc::Status Subscribe(
      grpc::ServerContext* call,
      grpc::ServerReaderWriter<v1::Update, v1::SubscribeRequest>* client) override {
    grpc::ClientContext context;
    return Forward(*call, *client, context, *stub_.Subscribe(&context),
                   [this](const v1::Update&) { return lose_update_.exchange(false); });
  }

 private:
  template <typename Request, typename Response, typename Loses>
  grpc::Status Forward(grpc::ServerContext& call,
                       grpc::ServerReaderWriter<Response, Request>& client,
                       grpc::ClientContext& context,
                       grpc::ClientReaderWriter<Request, Response>& server, Loses loses) {
    std::thread requests([&] {
      for (Request request; client.Read(&request);) server.Write(request);
      context.TryCancel();
    });
    for (Response response; server.Read(&response);) {
      held_.wait(true);
      if (loses(response)) break;
      client.Write(response);
    }
    call.TryCancel();
    requests.join();
    return server.Finish();
  }

  v1::Ambit::Stub stub_;
  std::atomic<bool> held_ = false;
  std::atomic<uint64_t> lost_frame_ = UINT64_MAX;
  std::atomic<bool> lose_update_ = false;
  const std::unique_ptr<grpc::Server> server_;
};

}  // namespace ambit::test
