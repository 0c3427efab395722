# The C++ SDK.
