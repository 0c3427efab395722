#include "server/codec/wire_survey.h"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "ambit/v1/ambit.pb.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "google/protobuf/wire_format_lite.h"

namespace ambit::server {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::internal::WireFormatLite;
using google::protobuf::io::CodedInputStream;

// What any field costs beside its contents, a string or one that is unknown included.
constexpr size_t kFieldBytes = 64;

struct MessageCost;

struct FieldCost {
  const MessageCost* message = nullptr;
  size_t per_wire_byte = 1;
};

struct MessageCost {
  size_t bytes = 0;
  std::vector<FieldCost> fields;  // By number.
};

using MessageCosts = std::map<const Descriptor*, MessageCost>;

size_t CostPerWireByte(const FieldDescriptor& field) {
  // A few characters of it make a part of a region.
  if (field.name() == "expression") return 16;
  if (field.name() == "ids_u32") return 2;
  const auto type = static_cast<WireFormatLite::FieldType>(field.type());
  if (WireFormatLite::WireTypeForFieldType(type) != WireFormatLite::WIRETYPE_VARINT) return 1;
  return field.cpp_type() == FieldDescriptor::CPPTYPE_UINT64 ? 8 : 4;
}

const MessageCost& AddCost(const Descriptor& type, MessageCosts& costs) {
  const auto [entry, added] = costs.try_emplace(&type);
  MessageCost& cost = entry->second;
  if (!added) return cost;
  cost.bytes =
      google::protobuf::MessageFactory::generated_factory()->GetPrototype(&type)->SpaceUsedLong();
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor& field = *type.field(i);
    const auto number = static_cast<size_t>(field.number());
    if (cost.fields.size() <= number) cost.fields.resize(number + 1);
    cost.fields[number] = {
        field.message_type() == nullptr ? nullptr : &AddCost(*field.message_type(), costs),
        CostPerWireByte(field)};
  }
  return cost;
}

const MessageCost& CostOfRequest(const Descriptor& type) {
  // Never destroyed, since calls may outlast main().
  static const MessageCosts* const kCosts = [] {
    auto* costs = new MessageCosts;
    const auto& service = *v1::AskRequest::descriptor()->file()->FindServiceByName("Ambit");
    for (int i = 0; i < service.method_count(); ++i) {
      AddCost(*service.method(i)->input_type(), *costs);
    }
    return costs;
  }();
  return kCosts->at(&type);
}

bool HasLength(uint32_t tag) {
  return WireFormatLite::GetTagWireType(tag) == WireFormatLite::WIRETYPE_LENGTH_DELIMITED;
}

// Fails if it is longer than the message that it is in.
bool ReadLength(CodedInputStream& input, int& length) {
  if (!input.ReadVarintSizeAsInt(&length)) return false;
  return input.BytesUntilLimit() < 0 || length <= input.BytesUntilLimit();
}

class Surveyor {
 public:
  Surveyor(CodedInputStream& input, size_t most_bytes, size_t most_messages)
      : input_(input), most_bytes_(most_bytes), most_messages_(most_messages) {}

  std::optional<WireSurvey> Survey(const Descriptor& type) {
    const MessageCost& cost = CostOfRequest(type);
    counts_.resize(cost.fields.size());
    if (!Walk(cost, 0) && !stopped()) return std::nullopt;
    return WireSurvey{bytes_, crowded_ == 0 ? nullptr : type.FindFieldByNumber(crowded_)};
  }

 private:
  bool stopped() const { return bytes_ > most_bytes_ || crowded_ != 0; }

  bool Walk(const MessageCost& cost, int depth) {
    bytes_ += cost.bytes;
    while (const uint32_t tag = input_.ReadTag()) {
      bytes_ += kFieldBytes;
      const bool read = HasLength(tag)
                            ? WalkField(cost, WireFormatLite::GetTagFieldNumber(tag), depth)
                            : Skip(tag);
      if (!read || stopped()) return false;
    }
    return input_.ConsumedEntireMessage();
  }

  bool WalkField(const MessageCost& cost, int number, int depth) {
    const auto index = static_cast<size_t>(number);
    const FieldCost field = index < cost.fields.size() ? cost.fields[index] : FieldCost();
    int length = 0;
    if (!ReadLength(input_, length)) return false;
    if (field.message == nullptr) {
      bytes_ += length * field.per_wire_byte;
      return input_.Skip(length);
    }
    if (depth == 0 && ++counts_[index] > most_messages_) crowded_ = number;
    const CodedInputStream::Limit outer = input_.PushLimit(length);
    if (depth == kMaxMessageDepth || !Walk(*field.message, depth + 1)) return false;
    input_.PopLimit(outer);
    return true;
  }

  bool Skip(uint32_t tag) {
    const int start = input_.CurrentPosition();
    if (!WireFormatLite::SkipField(&input_, tag)) return false;
    // No message has a group, but one that is unknown is kept, with a field for every two bytes.
    if (WireFormatLite::GetTagWireType(tag) == WireFormatLite::WIRETYPE_START_GROUP) {
      bytes_ += (input_.CurrentPosition() - start) * kFieldBytes / 2;
    }
    return true;
  }

  CodedInputStream& input_;
  const size_t most_bytes_;
  const size_t most_messages_;
  size_t bytes_ = 0;
  absl::InlinedVector<size_t, 32> counts_;  // Of the outermost message's fields, by number.
  int crowded_ = 0;
};

// Appends the last of each field that ParseHeading() keeps.
bool CopyHeading(CodedInputStream& input, const Descriptor& type, bool outermost,
                 std::string& out) {
  constexpr int kLongestText = 4096;
  std::map<int, std::string> kept;
  while (const uint32_t tag = input.ReadTag()) {
    const int number = WireFormatLite::GetTagFieldNumber(tag);
    const FieldDescriptor* field = type.FindFieldByNumber(number);
    if (field == nullptr || field->is_repeated() ||
        (field->message_type() != nullptr && !outermost) ||
        WireFormatLite::GetTagWireType(tag) == WireFormatLite::WIRETYPE_START_GROUP) {
      if (!WireFormatLite::SkipField(&input, tag)) return false;
      continue;
    }
    std::string& copy = kept[number];
    copy.clear();
    google::protobuf::io::StringOutputStream stream(&copy);
    google::protobuf::io::CodedOutputStream output(&stream);
    if (!HasLength(tag)) {
      if (!WireFormatLite::SkipField(&input, tag, &output)) return false;
      continue;
    }
    int length = 0;
    if (!ReadLength(input, length)) return false;
    std::string contents;
    if (field->message_type() != nullptr) {
      const CodedInputStream::Limit outer = input.PushLimit(length);
      if (!CopyHeading(input, *field->message_type(), false, contents)) return false;
      input.PopLimit(outer);
    } else if (!(length <= kLongestText ? input.ReadString(&contents, length)
                                        : input.Skip(length))) {
      return false;
    }
    WireFormatLite::WriteBytes(number, contents, &output);
  }
  for (const auto& [number, copy] : kept) out += copy;
  return input.ConsumedEntireMessage();
}

}  // namespace

std::optional<WireSurvey> SurveyWire(google::protobuf::io::ZeroCopyInputStream& bytes,
                                     const Descriptor& type, size_t most_bytes,
                                     size_t most_messages) {
  CodedInputStream input(&bytes);
  return Surveyor(input, most_bytes, most_messages).Survey(type);
}

bool ParseHeading(google::protobuf::io::ZeroCopyInputStream& bytes,
                  google::protobuf::Message& message) {
  CodedInputStream input(&bytes);
  std::string heading;
  return CopyHeading(input, *message.GetDescriptor(), true, heading) &&
         message.MergeFromString(heading);
}

}  // namespace ambit::server
