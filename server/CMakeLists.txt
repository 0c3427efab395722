# The stream logic, and the gRPC service around it.
