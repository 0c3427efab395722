# shellcheck shell=bash disable=SC2154
# Tests, lints and packs the C# SDK. Sourced by ./dev, which defines $root, say and has.

csharp_source=$root/client/csharp
csharp_out=$root/build/csharp
csharp_tests=$csharp_out/bin/Tests/release/Ambit.Tests.dll

csharp_native() { realpath "${AMBIT_BUILD_DIR:-$root/build/release}"; }

# Sets the array $dotnet to a command that runs the .NET SDK and asks no feed for anything.
# Returns 1 if there is no SDK to be had.
find_dotnet() {
  local program=$root/build/dotnet/lib/dotnet/dotnet
  mkdir -p "$csharp_out/home"
  if has dotnet && dotnet --list-sdks | grep -q '^8\.'; then
    program=$(command -v dotnet)
  elif [[ ! -x $program ]]; then
    has micromamba || return 1
    say "installing the .NET SDK in build/dotnet"
    micromamba create --yes --quiet --prefix "$root/build/dotnet" --override-channels \
      --channel conda-forge dotnet-sdk=8 >&2 || return 1
  fi
  dotnet=(env DOTNET_CLI_HOME="$csharp_out/home" DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1
    DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_SKIP_WORKLOAD_INTEGRITY_CHECK=1
    DOTNET_GENERATE_ASPNET_CERTIFICATE=false DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 "$program")
}

skip_csharp() { skip "$1: it needs the .NET 8 SDK, or micromamba to install that"; }

# msbuild_csharp VERB PROJECT [ARGUMENT...]
msbuild_csharp() {
  "${dotnet[@]}" "$1" "$csharp_source/$2" --configuration Release --disable-build-servers \
    --verbosity quiet -consoleLoggerParameters:NoSummary "${@:3}" >&2
}

# package_csharp [ARGUMENT...]
package_csharp() {
  rm -rf "$csharp_out/feed"
  msbuild_csharp pack Ambit --output "$csharp_out/feed" \
    -property:AmbitNativeLibrary="$(csharp_native)/lib/libambit_c.so" "$@"
}

# Builds the doc's start from the package, and runs it with no other way to find the library.
test_csharp_start() {
  local printed
  rm -rf "$csharp_out"/{start,bin/Start,obj/Start}
  mkdir -p "$csharp_out/start"
  "$root/tests/doc_snippet.sh" "$root/docs/csharp-sdk.md" csharp >"$csharp_out/start/Program.cs" &&
    package_csharp --no-build &&
    msbuild_csharp build Start &&
    printed=$("$@" serve "$(csharp_native)/bin/ambit" env -u LD_LIBRARY_PATH "${dotnet[@]}" \
      "$csharp_out/bin/Start/release/Start.dll") || return
  [[ $printed == 7 ]] || { say "the start of docs/csharp-sdk.md printed '$printed', not 7" && false; }
}

test_csharp() {
  local dotnet native tests
  find_dotnet || { skip_csharp "the C# tests" && return; }
  say "testing the C# SDK"
  native=$(csharp_native)
  tests=(env LD_LIBRARY_PATH="$native/lib" "${dotnet[@]}" "$csharp_tests")
  msbuild_csharp build Tests &&
    "${tests[@]}" test "$native/bin/ambit" "$root/client/c/include" &&
    "$root/tests/scenarios/check.py" "$native/bin" "${tests[@]}" scenario &&
    test_csharp_start "${tests[@]}"
}

# The analyzers run in every build.
lint_csharp() {
  local dotnet
  find_dotnet || { skip_csharp "the C# lint" && return; }
  "${dotnet[@]}" format whitespace "$csharp_source" --folder --verify-no-changes
}

# Prints the package's path.
pack_csharp() {
  local dotnet
  find_dotnet || { skip_csharp "the NuGet package" && return; }
  package_csharp && echo "$csharp_out"/feed/*.nupkg
}

# Prints the command that runs the C# tests' program in the mode named.
bench_command_csharp() {
  local dotnet
  find_dotnet || { skip_csharp "the C# contender" && return; }
  msbuild_csharp build Tests || return
  echo "env LD_LIBRARY_PATH=$(printf '%q ' "$(csharp_native)/lib" "${dotnet[@]}" "$csharp_tests")$1"
}
