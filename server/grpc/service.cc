#include "server/grpc/service.h"

#include <climits>
#include <list>
#include <memory>
#include <string>
#include <utility>

#include "absl/strings/escaping.h"
#include "core/base/checks.h"
#include "core/tick/population.h"
#include "grpcpp/impl/service_type.h"
#include "grpcpp/resource_quota.h"
#include "grpcpp/server_builder.h"
#include "proto/wire/byte_buffer.h"
#include "server/codec/errors.h"
#include "server/codec/world_info.h"
#include "server/grpc/call_stream.h"
#include "server/grpc/request_reader.h"
#include "server/grpc/subscribe_handler.h"
#include "server/host/memory.h"
#include "server/session/open_world.h"
#include "server/session/readers.h"
#include "server/session/recovery.h"
#include "server/session/session.h"
#include "server/session/tick_reservation.h"
#include "spdlog/spdlog.h"

namespace ambit::server {
namespace {

absl::Status ServeTick(Session& session, RequestReader& requests, CallStream& stream) {
  const auto write = [&](wire::Writer& part) {
    if (!session.refusal().ok()) {
      spdlog::debug("refused a tick: {}", absl::CHexEscape(ShortMessage(session.refusal())));
    }
    return stream.Write(part);
  };
  session.NudgeThrough(stream.Sink());
  while (requests.Await()) {
    AMBIT_RETURN_IF_ERROR(requests.Read(session.NextPart(), session.earlier_parts()));
    if (!session.Receive(requests.info(), write)) return session.ending();
  }
  if (!session.mid_tick() || !stream.ending().ok()) return stream.ending();
  return absl::AbortedError("more: the stream ended within a tick, which was not applied");
}

absl::Status ServeTickOnce(Session& session, RequestReader& requests, CallStream& stream) {
  AMBIT_RETURN_IF_ERROR(requests.First(session.NextPart()));
  return session.TickOnce(requests.info(), stream.Sink());
}

absl::Status ServeAsk(Session& session, RequestReader& requests, CallStream& stream) {
  wire::AskRequest request;
  AMBIT_RETURN_IF_ERROR(requests.First(request));
  return session.Ask(std::move(request), requests.info(), stream.Sink());
}

absl::Status ServeCreateWorld(Engine& engine, Right right, const wire::CreateWorldRequest& request,
                              wire::WorldInfo& info) {
  const auto world = OpenWorld(engine, request, right);
  AMBIT_RETURN_IF_ERROR(world.status());
  if (request.remove_abandoned && right == Right::kWrite) {
    if (const size_t removed = core::RemoveAbandoned(**world, engine.pool, engine.tick)) {
      SettleEntities(engine.memory, *world);
      spdlog::info("removed from world \"{}\" the entities of writers that vanished: {}",
                   absl::CHexEscape(request.name), removed);
    }
  }
  info = Describe(request.name, engine.instance, **world);
  spdlog::info("opened world \"{}\": {}D, entities: {}", absl::CHexEscape(info.name),
               info.dimensions, info.entities);
  return absl::OkStatus();
}

absl::Status ServeGetWorld(Engine& engine, Right /*right*/, const wire::GetWorldRequest& request,
                           wire::WorldInfo& info) {
  const auto world = engine.worlds.Find(request.name);
  AMBIT_RETURN_IF_ERROR(core::Prefixed("name: ", world.status()));
  info = Describe(request.name, engine.instance, **world);
  AMBIT_RETURN_IF_ERROR(DescribeTracks(**world, request.tracks, info));
  AMBIT_RETURN_IF_ERROR(request.level ? DescribeLevel(**world, info) : absl::OkStatus());
  return request.bodies ? DescribeBodies(**world, info) : absl::OkStatus();
}

// A page's token is the name of the last world before it.
absl::Status ServeListWorlds(Engine& engine, Right /*right*/,
                             const wire::ListWorldsRequest& request, wire::ListWorldsReply& reply) {
  size_t bytes = 0;
  for (const auto& [name, world] : engine.worlds.List()) {
    if (name <= request.page_token) continue;
    if (request.page_size != 0 &&
        (reply.worlds.size() == request.page_size || bytes > kMaxReplyBytes / 2)) {
      reply.next_page_token = reply.worlds.back().name;
      break;
    }
    bytes += EncodedBytes(reply.worlds.emplace_back(Describe(name, engine.instance, *world)));
  }
  return absl::OkStatus();
}

absl::Status ServeDeleteWorld(Engine& engine, Right right, const wire::DeleteWorldRequest& request,
                              wire::DeleteWorldReply& /*reply*/) {
  if (right != Right::kWrite) return ReadOnlyError("delete a world");
  AMBIT_RETURN_IF_ERROR(core::Prefixed("name: ", DeleteWorld(engine, request.name)));
  if (engine.observer != nullptr) engine.observer->OnWorldDeleted(request.name);
  spdlog::info("deleted world \"{}\"", absl::CHexEscape(request.name));
  return absl::OkStatus();
}

absl::Status ServeResume(Engine& engine, Right right, const wire::ResumeRequest& request,
                         wire::ResumeReply& reply) {
  return (right == Right::kWrite ? Resume : ResumeReader)(engine, request, reply);
}

absl::Status ServeCloseWriter(Engine& engine, Right right, const wire::CloseWriterRequest& request,
                              wire::CloseWriterReply& reply) {
  if (right == Right::kWrite) reply = CloseWriter(engine, request);
  return absl::OkStatus();
}

absl::Status ServeServerInfo(Engine& engine, Right /*right*/,
                             const wire::GetServerInfoRequest& /*request*/,
                             wire::ServerInfo& info) {
  info.version = AMBIT_VERSION;
  info.simd_target = core::SimdTargetName();
  info.distance_kernel = std::string(core::KernelName(engine.tick.kernel));
  info.threads = engine.pool.threads();
  return absl::OkStatus();
}

class Service final : public grpc::Service {
 public:
  Service(Engine& engine, Gate gate, Callers callers, PipeListener* pipes)
      : engine_(engine), gate_(std::move(gate)), callers_(callers) {
    AddTicking("Tick", CallKind::kStream, ServeTick, pipes);
    AddTicking("TickOnce", CallKind::kBrief, ServeTickOnce);
    AddTicking("Ask", CallKind::kBrief, ServeAsk);
    Add("Subscribe",
        MakeSubscribeHandler({engine_, gate_, callers_, "Subscribe", CallKind::kStream, pipes}));
    AddUnary("CreateWorld", ServeCreateWorld);
    AddUnary("GetWorld", ServeGetWorld);
    AddUnary("ListWorlds", ServeListWorlds);
    AddUnary("DeleteWorld", ServeDeleteWorld);
    AddUnary("Resume", ServeResume);
    AddUnary("CloseWriter", ServeCloseWriter);
    AddUnary("GetServerInfo", ServeServerInfo);
  }

 private:
  void Add(const char* method, std::unique_ptr<grpc::internal::MethodHandler> handler) {
    const std::string& path = paths_.emplace_back(std::string("/ambit.v1.Ambit/") + method);
    AddMethod(new grpc::internal::RpcServiceMethod(
        path.c_str(), grpc::internal::RpcMethod::BIDI_STREAMING, handler.release()));
  }

  void AddTicking(const char* method, CallKind kind,
                  absl::Status (*body)(Session&, RequestReader&, CallStream&),
                  PipeListener* pipes = nullptr) {
    const CallAdmission admission{engine_, gate_, callers_, method, kind, pipes};
    const auto call = [admission, body](grpc::ServerContext* context, RawStream* raw) {
      CallStream stream(*context, *raw);
      const auto serve = [&](Right right) {
        Session session(admission.engine, [context] { return context->IsCancelled(); }, right);
        session.ReplyIn(stream.OfferPipe(admission, right, wire::kArenaBytes));
        RequestReader requests(admission, right, stream);
        return body(session, requests, stream);
      };
      return admission.Serve(*context, serve, [&stream] { stream.Interrupt(); });
    };
    Add(method, std::make_unique<RawHandler>(call));
  }

  template <typename Request, typename Reply>
  void AddUnary(const char* method, absl::Status (*body)(Engine&, Right, const Request&, Reply&)) {
    const CallAdmission admission{engine_, gate_, callers_, method, CallKind::kBrief};
    const auto call = [admission, body](grpc::ServerContext* context, RawStream* stream) {
      return admission.Serve(*context, [&](Right right) {
        Request request;
        Reply reply;
        CallStream requests(*context, *stream);
        AMBIT_RETURN_IF_ERROR(RequestReader(admission, right, requests).First(request));
        AMBIT_RETURN_IF_ERROR(body(admission.engine, right, request, reply));
        return stream->Write(wire::Serialize(reply)) ? absl::OkStatus() : absl::CancelledError();
      });
    };
    Add(method, std::make_unique<RawHandler>(call));
  }

  std::list<std::string> paths_;  // gRPC points into them.
  Engine& engine_;
  const Gate gate_;
  const Callers callers_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeService(Engine& engine, const Gate& gate, Callers callers,
                                           PipeListener* pipes) {
  return std::make_unique<Service>(engine, gate, callers, pipes);
}

std::unique_ptr<grpc::Service> MakeService(Engine& engine) {
  return MakeService(engine, Gate(), Callers::kAll, nullptr);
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
