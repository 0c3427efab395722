#include "server/grpc/standard_services.h"

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "ambit/v1/ambit.pb.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/descriptor.pb.h"
#include "grpc/health/v1/health.pb.h"
#include "grpc/reflection/v1alpha/reflection.pb.h"
#include "grpcpp/alarm.h"
#include "grpcpp/impl/codegen/proto_utils.h"
#include "grpcpp/impl/codegen/server_callback_handlers.h"
#include "grpcpp/impl/server_builder_option.h"
#include "grpcpp/impl/server_builder_plugin.h"
#include "grpcpp/impl/server_initializer.h"
#include "grpcpp/impl/service_type.h"
#include "grpcpp/server_builder.h"
#include "server/grpc/inflate.h"
#include "server/monitor/health.h"

namespace ambit::server {
namespace {

namespace reflection = grpc::reflection::v1alpha;
using google::protobuf::FileDescriptor;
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

void AddWithImports(const FileDescriptor& file, std::set<const FileDescriptor*>& added,
                    reflection::FileDescriptorResponse& out) {
  if (!added.insert(&file).second) return;
  google::protobuf::FileDescriptorProto description;
  file.CopyTo(&description);
  out.add_file_descriptor_proto(description.SerializeAsString());
  for (int i = 0; i < file.dependency_count(); ++i) AddWithImports(*file.dependency(i), added, out);
}

absl::Status DescribeFile(const FileDescriptor* file, reflection::ServerReflectionResponse& out) {
  if (file == nullptr) return absl::NotFoundError("there is no such file or symbol");
  std::set<const FileDescriptor*> added;
  AddWithImports(*file, added, *out.mutable_file_descriptor_response());
  return absl::OkStatus();
}

absl::Status AnswerReflection(const reflection::ServerReflectionRequest& request,
                              reflection::ServerReflectionResponse& out) {
  using Request = reflection::ServerReflectionRequest;
  // Naming one of ambit's messages links their descriptions, which nothing else here uses.
  const auto& pool = *v1::AskRequest::descriptor()->file()->pool();
  switch (request.message_request_case()) {
    case Request::kFileByFilename:
      return DescribeFile(pool.FindFileByName(request.file_by_filename()), out);
    case Request::kFileContainingSymbol:
      return DescribeFile(pool.FindFileContainingSymbol(request.file_containing_symbol()), out);
    case Request::kFileContainingExtension: {
      const auto& wanted = request.file_containing_extension();
      const auto* type = pool.FindMessageTypeByName(wanted.containing_type());
      const auto* found =
          type ? pool.FindExtensionByNumber(type, wanted.extension_number()) : nullptr;
      return found ? DescribeFile(found->file(), out)
                   : absl::NotFoundError("there is no such extension");
    }
    case Request::kAllExtensionNumbersOfType: {
      const auto* type = pool.FindMessageTypeByName(request.all_extension_numbers_of_type());
      if (type == nullptr) return absl::NotFoundError("there is no such type");
      std::vector<const google::protobuf::FieldDescriptor*> extensions;
      pool.FindAllExtensions(type, &extensions);
      auto& numbers = *out.mutable_all_extension_numbers_response();
      numbers.set_base_type_name(type->full_name());
      for (const auto* extension : extensions) numbers.add_extension_number(extension->number());
      return absl::OkStatus();
    }
    case Request::kListServices:
      for (const char* name : {"ambit.v1.Ambit", "grpc.health.v1.Health",
                               "grpc.reflection.v1alpha.ServerReflection"}) {
        out.mutable_list_services_response()->add_service()->set_name(name);
      }
      return absl::OkStatus();
    default:
      return absl::UnimplementedError("the request asks for nothing that is known");
  }
}

class ReflectionCall final : public StandardCall {
  void OnReadDone(bool ok) override {
    if (!ok) return Finish(grpc::Status::OK);
    reflection::ServerReflectionRequest request;
    if (!ParseOrFinish(request)) return;
    reflection::ServerReflectionResponse response;
    response.set_valid_host(request.host());
    *response.mutable_original_request() = request;
    if (const absl::Status status = AnswerReflection(request, response); !status.ok()) {
      response.mutable_error_response()->set_error_code(status.raw_code());
      response.mutable_error_response()->set_error_message(std::string(status.message()));
    }
    Send(response);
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
