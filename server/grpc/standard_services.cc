#include "server/grpc/standard_services.h"

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "grpc/health/v1/health.pb.h"
#include "grpcpp/alarm.h"
#include "grpcpp/impl/codegen/proto_utils.h"
#include "grpcpp/impl/codegen/server_callback_handlers.h"
#include "grpcpp/impl/server_builder_option.h"
#include "grpcpp/impl/server_builder_plugin.h"
#include "grpcpp/impl/server_initializer.h"
#include "grpcpp/impl/service_type.h"
#include "grpcpp/server_builder.h"
#include "server/grpc/inflate.h"
#include "server/grpc/reflection.h"
#include "server/monitor/health.h"
#include "server/session/engine.h"

namespace ambit::server {
namespace {

using grpc::health::v1::HealthCheckResponse;

constexpr size_t kMaxStandardRequestBytes = 16 << 10;
constexpr std::chrono::milliseconds kHealthWatchPeriod(200);

// A call that starts with a read, has one operation pending at a time, and deletes itself.
class StandardCall : public grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer> {
 public:
  StandardCall() { ReadNext(); }
  void OnDone() final { delete this; }

 protected:
  void ReadNext() { StartRead(&request_); }

  // Parses what was read. If that fails, it finishes the call.
  bool ParseOrFinish(google::protobuf::Message& message) {
    std::optional<size_t> inflated;
    if (request_.Length() <= kMaxStandardRequestBytes) {
      inflated = InflatedSize(request_, kMaxStandardRequestBytes);
    }
    if (inflated.value_or(request_.Length()) > kMaxStandardRequestBytes) {
      Finish({grpc::RESOURCE_EXHAUSTED, "request: is larger than 16 KiB"});
      return false;
    }
    if (inflated) Inflate(request_, *inflated);
    grpc::ProtoBufferReader reader(&request_);
    if (message.ParseFromZeroCopyStream(&reader)) return true;
    Finish({grpc::INVALID_ARGUMENT, "request: is not a valid " + message.GetTypeName()});
    return false;
  }

  void Send(const google::protobuf::Message& message) {
    const grpc::Slice bytes(message.SerializeAsString());
    reply_ = grpc::ByteBuffer(&bytes, 1);
    StartWrite(&reply_);
  }

 private:
  grpc::ByteBuffer request_;
  grpc::ByteBuffer reply_;
};

class ReflectionCall final : public StandardCall {
  void OnReadDone(bool ok) override {
    if (!ok) return Finish(grpc::Status::OK);
    grpc::reflection::v1alpha::ServerReflectionRequest request;
    if (ParseOrFinish(request)) Send(Reflect(request));
  }

  void OnWriteDone(bool ok) override { ok ? ReadNext() : Finish(grpc::Status::CANCELLED); }
};

// Serves the health service's Check or Watch.
class HealthCall final : public StandardCall {
 public:
  HealthCall(const Health& health, bool watches) : health_(health), watches_(watches) {}

 private:
  void OnReadDone(bool ok) override {
    if (!ok) return Finish({grpc::INVALID_ARGUMENT, "request: is missing"});
    grpc::health::v1::HealthCheckRequest request;
    if (!ParseOrFinish(request)) return;
    known_ = request.service().empty() || request.service() == "ambit.v1.Ambit";
    if (!known_ && !watches_) return Finish({grpc::NOT_FOUND, "service: is unknown"});
    SendOrWait();
  }

  void OnWriteDone(bool ok) override {
    if (!ok) return Finish(grpc::Status::CANCELLED);
    watches_ ? SendOrWait() : Finish(grpc::Status::OK);
  }

  void OnCancel() override { cancelled_ = true; }

  // Nothing announces that a connection has closed, so a watch looks again and again.
  void SendOrWait() {
    if (cancelled_) return Finish(grpc::Status::CANCELLED);
    const bool stopping = health_.engine.stopping.stop_requested();
    const auto status = !known_                ? HealthCheckResponse::SERVICE_UNKNOWN
                        : health_.Check().ok() ? HealthCheckResponse::SERVING
                                               : HealthCheckResponse::NOT_SERVING;
    if (status != sent_.status()) {
      sent_.set_status(status);
      return Send(sent_);
    }
    if (stopping) return Finish({grpc::UNAVAILABLE, "the server is stopping"});
    alarm_.emplace().Set(std::chrono::system_clock::now() + kHealthWatchPeriod,
                         [this](bool) { SendOrWait(); });
  }

  const Health& health_;
  const bool watches_;
  bool known_ = false;
  std::atomic<bool> cancelled_ = false;
  HealthCheckResponse sent_;
  std::optional<grpc::Alarm> alarm_;
};

class StandardService final : public grpc::Service {
 public:
  StandardService(const Health& health, bool reflection) {
    Add("/grpc.health.v1.Health/Check", [&health](auto*) { return new HealthCall(health, false); });
    Add("/grpc.health.v1.Health/Watch", [&health](auto*) { return new HealthCall(health, true); });
    if (!reflection) return;
    Add("/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
        [](auto*) { return new ReflectionCall; });
  }

 private:
  void Add(const char* path, std::function<StandardCall*(grpc::CallbackServerContext*)> start) {
    using Handler = grpc::internal::CallbackBidiHandler<grpc::ByteBuffer, grpc::ByteBuffer>;
    AddMethod(new grpc::internal::RpcServiceMethod(path, grpc::internal::RpcMethod::BIDI_STREAMING,
                                                   nullptr));
    MarkMethodRawCallback(methods_added_++, new Handler(std::move(start)));
  }

  int methods_added_ = 0;
};

// A builder that is given a callback service directly stops its synchronous threads from polling,
// which would put a second thread in the way of every call. It overlooks a plugin's services.
class StandardPlugin final : public grpc::ServerBuilderPlugin {
 public:
  explicit StandardPlugin(std::shared_ptr<grpc::Service> service) : service_(std::move(service)) {}

  std::string name() override { return "ambit_standard_services"; }
  void InitServer(grpc::ServerInitializer* server) override { server->RegisterService(service_); }
  void Finish(grpc::ServerInitializer*) override {}
  void ChangeArguments(const std::string&, void*) override {}

 private:
  const std::shared_ptr<grpc::Service> service_;
};

class PluginOption final : public grpc::ServerBuilderOption {
 public:
  explicit PluginOption(std::unique_ptr<grpc::ServerBuilderPlugin> plugin)
      : plugin_(std::move(plugin)) {}

  void UpdateArguments(grpc::ChannelArguments*) override {}
  void UpdatePlugins(std::vector<std::unique_ptr<grpc::ServerBuilderPlugin>>* plugins) override {
    plugins->push_back(std::move(plugin_));
  }

 private:
  std::unique_ptr<grpc::ServerBuilderPlugin> plugin_;
};

}  // namespace

void AddStandardServices(const Health& health, bool reflection, grpc::ServerBuilder& builder) {
  builder.SetOption(std::make_unique<PluginOption>(
      std::make_unique<StandardPlugin>(std::make_shared<StandardService>(health, reflection))));
}

}  // namespace ambit::server
