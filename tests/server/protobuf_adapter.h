// Drives sessions with protobuf's own messages, by way of their bytes, so that the server's reader
// and writer are held against protobuf's.
#pragma once

#include <cstdlib>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "ambit/v1/ambit.pb.h"
#include "server/session/session.h"

namespace ambit::test {

using ReplySink = absl::FunctionRef<bool(const v1::TickReply&)>;

template <typename Ours>
Ours ToWire(const google::protobuf::Message& message) {
  const std::string bytes = message.SerializeAsString();
  const std::string_view chunk = bytes;
  Ours ours;
  if (!wire::Parse({&chunk, 1}, ours)) std::abort();
  return ours;
}

template <typename Theirs>
Theirs ToProtobuf(const wire::Writer& written) {
  Theirs theirs;
  if (!theirs.ParseFromString(std::string(written.view()))) std::abort();
  return theirs;
}

// Reads the session's next part within the engine's limits.
inline server::RequestInfo ReadPart(server::Engine& engine, server::Session& session,
                                    const v1::TickRequest& part) {
  const std::string bytes = part.SerializeAsString();
  const std::string_view chunk = bytes;
  server::RequestInfo info =
      ReadRequest(engine, server::Right::kWrite, {&chunk, 1}, session.earlier_parts(),
                  [&](wire::Reader& reader) { return reader.Read(session.NextPart()); });
  if (!info.well_formed) std::abort();
  return info;
}

inline bool Receive(server::Engine& engine, server::Session& session, const v1::TickRequest& part,
                    ReplySink sink) {
  return session.Receive(ReadPart(engine, session, part), [&](wire::Writer& reply) {
    return sink(ToProtobuf<v1::TickReply>(reply));
  });
}

inline absl::Status TickOnce(server::Engine& engine, const v1::TickRequest& request,
                             v1::TickReply& reply) {
  server::Session session(engine);
  return session.TickOnce(ReadPart(engine, session, request), [&](wire::Writer& whole) {
    reply = ToProtobuf<v1::TickReply>(whole);
    return true;
  });
}

inline absl::Status Ask(server::Engine& engine, const v1::AskRequest& request, ReplySink sink) {
  return server::Session(engine).Ask(
      ToWire<wire::AskRequest>(request), {},
      [&](wire::Writer& reply) { return sink(ToProtobuf<v1::TickReply>(reply)); });
}

}  // namespace ambit::test
