#include "server/grpc/reflection.h"

#include <set>
#include <vector>

#include "absl/status/status.h"
#include "ambit/v1/ambit.pb.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/descriptor.pb.h"

namespace ambit::server {
namespace {

namespace reflection = grpc::reflection::v1alpha;
using google::protobuf::FileDescriptor;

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

}  // namespace

reflection::ServerReflectionResponse Reflect(const reflection::ServerReflectionRequest& request) {
  reflection::ServerReflectionResponse response;
  response.set_valid_host(request.host());
  *response.mutable_original_request() = request;
  if (const absl::Status status = AnswerReflection(request, response); !status.ok()) {
    response.mutable_error_response()->set_error_code(status.raw_code());
    response.mutable_error_response()->set_error_message(std::string(status.message()));
  }
  return response;
}

}  // namespace ambit::server
