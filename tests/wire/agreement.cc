#include "tests/wire/agreement.h"

#include <algorithm>
#include <array>
#include <random>
#include <vector>

#include "ambit/v1/ambit.pb.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/stubs/logging.h"
#include "proto/wire/messages.h"
#include "proto/wire/reader.h"
#include "proto/wire/writer.h"

namespace ambit::test {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

bool ParseWithProtobuf(std::string_view bytes, Message& message) {
  const google::protobuf::LogSilencer silence;
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(bytes.data()),
                                               static_cast<int>(bytes.size()));
  input.SetRecursionLimit(wire::kMaxMessageDepth);
  return message.MergeFromCodedStream(&input) && input.ConsumedEntireMessage();
}

// Removes what ambit's values do not keep: unknown fields, whether an empty message that is not
// optional was there, all but the low byte of an enum in a column, and the floats of records.
void Normalize(Message& message) {
  const google::protobuf::Reflection& access = *message.GetReflection();
  access.MutableUnknownFields(&message)->Clear();
  if (auto* query = dynamic_cast<v1::Query*>(&message); query && !query->has_questions()) {
    query->set_questions(static_cast<uint32_t>(wire::kQuestionsNotGiven));
  }
  if (auto* records = dynamic_cast<v1::Records*>(&message)) {
    records->mutable_entities()->clear_positions_f32();
    records->mutable_entities()->clear_radii_f32();
  }
  std::vector<const FieldDescriptor*> fields;
  access.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    for (int i = 0; field->is_repeated() && i < access.FieldSize(message, field); ++i) {
      if (field->message_type()) Normalize(*access.MutableRepeatedMessage(&message, field, i));
      if (field->enum_type() == nullptr) continue;
      const int value = access.GetRepeatedEnumValue(message, field, i);
      access.SetRepeatedEnumValue(&message, field, i, value & 0xFF);
    }
    if (field->is_repeated() || field->message_type() == nullptr) continue;
    Message& inner = *access.MutableMessage(&message, field);
    Normalize(inner);
    if (field->containing_oneof() == nullptr && inner.ByteSizeLong() == 0) {
      access.ClearField(&message, field);
    }
  }
}

// Each has memory of its own, so that a sanitizer sees a read past its end. Some are empty.
std::vector<std::vector<char>> Cut(std::string_view bytes, uint32_t seed) {
  std::minstd_rand random(seed);
  const size_t longest = std::array<size_t, 4>{1, 7, 100, 100'000}[seed % 4];
  std::vector<std::vector<char>> chunks;
  while (!bytes.empty()) {
    const std::string_view chunk = bytes.substr(0, random() % (longest + 1));
    chunks.emplace_back(chunk.begin(), chunk.end());
    bytes.remove_prefix(chunk.size());
  }
  return chunks;
}

std::string Difference(std::string_view written, Message& want, Message& got) {
  if (!ParseWithProtobuf(written, got)) return "protobuf refuses what was written";
  if (auto* ask = dynamic_cast<v1::AskRequest*>(&want)) ask->mutable_query();
  Normalize(want);
  Normalize(got);
  // Unlike a comparison of fields, this tells apart -0 and 0, and takes a NaN for itself.
  if (want.SerializeAsString() == got.SerializeAsString()) return "";
  return "protobuf read {" + want.ShortDebugString() + "}, but ambit {" + got.ShortDebugString() +
         "}";
}

template <typename Ours, typename Theirs>
Verdict Compare(std::string_view bytes, uint32_t seed) {
  const std::vector<std::vector<char>> chunks = Cut(bytes, seed);
  std::vector<std::string_view> views;
  views.reserve(chunks.size());
  for (const std::vector<char>& chunk : chunks) views.emplace_back(chunk.data(), chunk.size());

  Theirs want;
  Ours ours;
  const bool accepted = ParseWithProtobuf(bytes, want);
  if (wire::Parse(views, ours) != accepted) {
    return {accepted, accepted ? "only protobuf accepts it" : "only protobuf refuses it"};
  }
  if (!accepted) return {};
  wire::Writer writer;
  writer.PutFields(ours);
  Theirs got;
  return {true, Difference(writer.view(), want, got)};
}

template <typename Ours, typename Theirs>
MessageType TypeOf() {
  return {Theirs::descriptor(), Compare<Ours, Theirs>};
}

}  // namespace

std::span<const MessageType> MessageTypes() {
  static const std::array kTypes = {TypeOf<wire::TickRequest, v1::TickRequest>(),
                                    TypeOf<wire::AskRequest, v1::AskRequest>(),
                                    TypeOf<wire::SubscribeRequest, v1::SubscribeRequest>(),
                                    TypeOf<wire::CreateWorldRequest, v1::CreateWorldRequest>(),
                                    TypeOf<wire::GetWorldRequest, v1::GetWorldRequest>(),
                                    TypeOf<wire::ListWorldsRequest, v1::ListWorldsRequest>(),
                                    TypeOf<wire::DeleteWorldRequest, v1::DeleteWorldRequest>(),
                                    TypeOf<wire::ResumeRequest, v1::ResumeRequest>(),
                                    TypeOf<wire::GetServerInfoRequest, v1::GetServerInfoRequest>(),
                                    TypeOf<wire::TickReply, v1::TickReply>(),
                                    TypeOf<wire::Update, v1::Update>()};
  return kTypes;
}

}  // namespace ambit::test
