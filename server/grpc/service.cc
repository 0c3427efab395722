#include "server/grpc/service.h"

#include <climits>
#include <memory>
#include <string>
#include <utility>

#include "absl/strings/escaping.h"
#include "ambit/v1/ambit.grpc.pb.h"
#include "core/base/checks.h"
#include "grpcpp/resource_quota.h"
#include "grpcpp/server_builder.h"
#include "proto/reuse.h"
#include "server/codec/world_info.h"
#include "server/grpc/call.h"
#include "server/grpc/request_reader.h"
#include "server/grpc/subscribe_handler.h"
#include "server/host/memory.h"
#include "server/session/open_world.h"
#include "server/session/readers.h"
#include "server/session/recovery.h"
#include "server/session/session.h"
#include "spdlog/spdlog.h"

namespace ambit::server {
namespace {

using TickStream = RawStream<v1::TickReply>;

absl::Status ServeTick(Session& session, RequestReader& requests, TickStream& stream) {
  const auto write = [&stream](const v1::TickReply& part) {
    if (part.has_error()) {
      spdlog::debug("refused a tick: {}", absl::CHexEscape(part.error().message()));
    }
    return stream.Write(part);
  };
  v1::TickRequest part;
  while (requests.Next(part, session.held_bytes())) {
    if (!session.Receive(part, write, requests.info())) return session.ending();
    if (!session.keeps_buffers()) part = v1::TickRequest();
    v1::ClearForReuse(part);
  }
  if (!requests.status().ok() || !session.mid_tick()) return requests.status();
  return absl::AbortedError("more: the stream ended within a tick, which was not applied");
}

absl::Status ServeTickOnce(Session& session, RequestReader& requests, TickStream& stream) {
  v1::TickRequest request;
  v1::TickReply reply;
  AMBIT_RETURN_IF_ERROR(requests.First(request));
  AMBIT_RETURN_IF_ERROR(session.TickOnce(request, reply, requests.info()));
  return stream.Write(reply) ? absl::OkStatus() : absl::CancelledError();
}

absl::Status ServeAsk(Session& session, RequestReader& requests, TickStream& stream) {
  v1::AskRequest request;
  AMBIT_RETURN_IF_ERROR(requests.First(request));
  const auto write = [&stream](const v1::TickReply& part) { return stream.Write(part); };
  return session.Ask(std::move(request), write, requests.info());
}

absl::Status ServeCreateWorld(Engine& engine, Right right, const v1::CreateWorldRequest& request,
                              v1::WorldInfo& info) {
  const auto world = OpenWorld(engine, request, right);
  AMBIT_RETURN_IF_ERROR(world.status());
  Describe(request.name(), engine.instance, **world, info);
  spdlog::info("opened world \"{}\": {}D, entities: {}", absl::CHexEscape(info.name()),
               info.dimensions(), info.entities());
  return absl::OkStatus();
}

absl::Status ServeGetWorld(Engine& engine, Right /*right*/, const v1::GetWorldRequest& request,
                           v1::WorldInfo& info) {
  const auto world = engine.worlds.Find(request.name());
  AMBIT_RETURN_IF_ERROR(core::Prefixed("name: ", world.status()));
  Describe(request.name(), engine.instance, **world, info);
  AMBIT_RETURN_IF_ERROR(DescribeTracks(**world, request.tracks(), info));
  return request.bodies() ? DescribeBodies(**world, info) : absl::OkStatus();
}

// A page's token is the name of the last world before it.
absl::Status ServeListWorlds(Engine& engine, Right /*right*/, const v1::ListWorldsRequest& request,
                             v1::ListWorldsReply& reply) {
  size_t bytes = 0;
  for (const auto& [name, world] : engine.worlds.List()) {
    if (name <= request.page_token()) continue;
    if (request.page_size() != 0 &&
        (std::cmp_equal(reply.worlds_size(), request.page_size()) || bytes > kMaxReplyBytes / 2)) {
      reply.set_next_page_token(reply.worlds().rbegin()->name());
      break;
    }
    v1::WorldInfo& info = *reply.add_worlds();
    Describe(name, engine.instance, *world, info);
    bytes += info.ByteSizeLong();
  }
  return absl::OkStatus();
}

absl::Status ServeDeleteWorld(Engine& engine, Right right, const v1::DeleteWorldRequest& request,
                              v1::DeleteWorldReply& /*reply*/) {
  if (right != Right::kWrite) return ReadOnlyError("delete a world");
  AMBIT_RETURN_IF_ERROR(core::Prefixed("name: ", engine.worlds.Delete(request.name())));
  if (engine.observer != nullptr) engine.observer->OnWorldDeleted(request.name());
  spdlog::info("deleted world \"{}\"", absl::CHexEscape(request.name()));
  return absl::OkStatus();
}

absl::Status ServeResume(Engine& engine, Right right, const v1::ResumeRequest& request,
                         v1::ResumeReply& reply) {
  return (right == Right::kWrite ? Resume : ResumeReader)(engine, request, reply);
}

absl::Status ServeServerInfo(Engine& engine, Right /*right*/,
                             const v1::GetServerInfoRequest& /*request*/, v1::ServerInfo& info) {
  info.set_version(AMBIT_VERSION);
  info.set_simd_target(core::SimdTargetName());
  info.set_distance_kernel(std::string(core::KernelName(engine.tick.kernel)));
  info.set_threads(engine.pool.threads());
  return absl::OkStatus();
}

// A method that is not listed here keeps its generated handler, which says that it is
// unimplemented.
class Service final : public v1::Ambit::Service {
 public:
  Service(Engine& engine, Gate gate, Callers callers)
      : engine_(engine), gate_(std::move(gate)), callers_(callers) {
    AddTicking("Tick", CallKind::kStream, ServeTick);
    AddTicking("TickOnce", CallKind::kBrief, ServeTickOnce);
    AddTicking("Ask", CallKind::kBrief, ServeAsk);
    Replace("Subscribe",
            MakeSubscribeHandler({engine_, gate_, callers_, "Subscribe", CallKind::kStream}));
    AddUnary("CreateWorld", ServeCreateWorld);
    AddUnary("GetWorld", ServeGetWorld);
    AddUnary("ListWorlds", ServeListWorlds);
    AddUnary("DeleteWorld", ServeDeleteWorld);
    AddUnary("Resume", ServeResume);
    AddUnary("GetServerInfo", ServeServerInfo);
  }

 private:
  void Replace(const char* method, std::unique_ptr<grpc::internal::MethodHandler> handler) {
    const auto* service = v1::AskRequest::descriptor()->file()->FindServiceByName("Ambit");
    MarkMethodStreamed(service->FindMethodByName(method)->index(), handler.release());
  }

  void AddTicking(const char* method, CallKind kind,
                  absl::Status (*body)(Session&, RequestReader&, TickStream&)) {
    const CallAdmission admission{engine_, gate_, callers_, method, kind};
    const auto call = [admission, body](grpc::ServerContext* context, TickStream* stream) {
      return admission.Serve(*context, [&](Right right) {
        Session session(admission.engine, [context] { return context->IsCancelled(); }, right);
        RequestReader requests(admission.engine, right, *stream);
        return body(session, requests, *stream);
      });
    };
    Replace(method, std::make_unique<RawHandler<v1::TickReply>>(call));
  }

  template <typename Request, typename Reply>
  void AddUnary(const char* method, absl::Status (*body)(Engine&, Right, const Request&, Reply&)) {
    const CallAdmission admission{engine_, gate_, callers_, method, CallKind::kBrief};
    // One type of stream serves every reply, since each costs much to compile.
    using Stream = RawStream<google::protobuf::MessageLite>;
    const auto call = [admission, body](grpc::ServerContext* context, Stream* stream) {
      return admission.Serve(*context, [&](Right right) {
        Request request;
        Reply reply;
        AMBIT_RETURN_IF_ERROR(RequestReader(admission.engine, right, *stream).First(request));
        AMBIT_RETURN_IF_ERROR(body(admission.engine, right, request, reply));
        return stream->Write(reply) ? absl::OkStatus() : absl::CancelledError();
      });
    };
    Replace(method, std::make_unique<RawHandler<google::protobuf::MessageLite>>(call));
  }

  Engine& engine_;
  const Gate gate_;
  const Callers callers_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeService(Engine& engine, const Gate& gate, Callers callers) {
  return std::make_unique<Service>(engine, gate, callers);
}

std::unique_ptr<grpc::Service> MakeService(Engine& engine) {
  return MakeService(engine, Gate(), Callers::kAll);
}

void ConfigureLimits(const Engine& engine, grpc::ServerBuilder& builder) {
  // gRPC takes in a whole message before it checks its size, and its refusal could name no flag.
  builder.SetMaxReceiveMessageSize(INT_MAX);
  // The quota bounds messages that are still arriving. Past it, gRPC ends calls.
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(engine.limits.memory / 4));
  // RequestReader inflates requests, within the limits.
  builder.AddChannelArgument(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);
  LimitFreeMemory(engine.limits.memory);
}

}  // namespace ambit::server
