# Builds the image, tests it, and runs the load test in it. ./dev sources this.
# shellcheck shell=bash disable=SC2154

docker_image=${AMBIT_IMAGE:-ambit:latest}
debian_suite=bookworm
debian_base=debian:12-slim
local_base=ambit-base:$debian_suite

has_docker() { has docker && docker info >/dev/null 2>&1; }

require_docker() { has_docker || fail "Docker is not installed, or its daemon cannot be reached"; }

has_image() { docker image inspect "$1" >/dev/null 2>&1; }

# Prints the sources from which this host gets Debian's packages, as lines of sources.list.
host_sources() {
  # shellcheck disable=SC2016 # These are apt's fields.
  apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main #$(CODENAME)' \
    'Origin: Debian' 'Component: main' 'Identifier: Packages' |
    sed -En "/#$debian_suite(-updates|-security)?\$/p" | sort -u
}

# Makes a Debian base that reaches packages as this host does. It holds the host's proxy settings,
# which is why the image itself takes nothing from its base but libraries.
make_base() (
  has apt-get || fail "$debian_base cannot be pulled, and making a base needs apt; set AMBIT_BASE"
  install_packages debootstrap debian-archive-keyring
  as_root=()
  ((EUID == 0)) || as_root=(sudo --preserve-env=http_proxy)
  say "making the base image $local_base"
  [[ -n $(host_sources) ]] || "${as_root[@]}" apt-get -qq update >&2 || exit
  sources=$(host_sources)
  # With no such source, debootstrap has a default.
  mirror=$(awk -v suite="#$debian_suite" '$5 == suite { print $2; exit }' <<<"$sources")
  eval "$(apt-config shell proxy Acquire::http::Proxy)"
  [[ ${proxy:-DIRECT} == DIRECT ]] || export http_proxy=$proxy
  extras=()
  [[ $sources != *https:* ]] || extras=(--include=ca-certificates)

  tree=$(mktemp -d -p /var/tmp) || exit
  trap '"${as_root[@]}" rm -rf --one-file-system "$tree" "$tree.log"' EXIT
  chmod 755 "$tree"
  "${as_root[@]}" debootstrap --variant=minbase "${extras[@]}" "$debian_suite" "$tree" \
    ${mirror:+"$mirror"} >"$tree.log" 2>&1 || fail "debootstrap failed: $(tail -n 5 "$tree.log")"
  [[ -z $mirror ]] || "${as_root[@]}" tee "$tree/etc/apt/sources.list" <<<"$sources" >/dev/null
  apt-config dump --no-empty Acquire | sed -En '/^Acquire::(https?::|Check-|Force|Retries)/p' |
    "${as_root[@]}" tee "$tree/etc/apt/apt.conf.d/90host" >/dev/null
  # Some storage drivers read the whole base at each step of a build, so it leaves out what it can.
  unused=(./var/cache/apt/{'*.bin','*.deb'} './var/lib/apt/lists/*'
    ./usr/share/{locale,zoneinfo,'man/*'}'/*')
  "${as_root[@]}" tar -C "$tree" --create --one-file-system "${unused[@]/#/--exclude=}" . |
    docker import - "$local_base" >/dev/null
)

# Prints the name of a base that is present, having pulled or made it if need be.
find_base() {
  if [[ -n ${AMBIT_BASE:-} ]]; then
    echo "$AMBIT_BASE"
  elif has_image "$debian_base"; then
    echo "$debian_base"
  elif has_image "$local_base"; then
    echo "$local_base"
  elif [[ -z ${AMBIT_NO_PULL:-} ]] && docker pull --quiet "$debian_base" >&2; then
    echo "$debian_base"
  else
    make_base && echo "$local_base"
  fi
}

compile_image() {
  local options=(--build-arg "BASE=$1" --force-rm)
  # The host's apt settings may name what only the host can reach.
  [[ $1 != "$local_base" ]] || options+=(--network host)
  docker build "${options[@]}" --tag "$docker_image" "$root" >&2
}

# wrap_in_image BASE BINARY
wrap_in_image() (
  context=$(mktemp -d)
  trap 'rm -rf "$context"' EXIT
  # With a name of its own, the folder gives a first stage that no other build shares.
  folder=${context##*/}
  "$root/scripts/image_root.sh" "$2" "$context/$folder"
  build=(docker build --file "$root/Dockerfile" --build-arg "BASE=$1" --build-arg "PREBUILT=$folder"
    --force-rm --quiet --network none "$context")
  first_stage=$("${build[@]}" --target build)
  trap 'rm -rf "$context"; docker image rm "$first_stage" >/dev/null' EXIT
  "${build[@]}" --tag "$docker_image" >/dev/null
)

command_image() {
  require_docker
  local base binary=${AMBIT_PREBUILT:-}
  [[ -z $binary || (-f $binary && -x $binary) ]] || fail "AMBIT_PREBUILT: $binary is not a program"
  base=$(find_base)
  if [[ -n $binary ]]; then wrap_in_image "$base" "$binary"; else compile_image "$base"; fi
  say "built $docker_image"
}

command_loadtest() {
  install_packages python3
  local driver=(env "PYTHONPATH=$root/scripts" python3 -B -P -m loadtest)
  # A wrong flag is reported before the image is built.
  "${driver[@]}" --check-flags "$@"
  [[ " $* " != *" --help "* && " $* " != *" -h "* ]] || return 0
  require_docker
  [[ -n ${AMBIT_NO_BUILD:-} ]] || command_image
  has_image "$docker_image" || fail "there is no image $docker_image; pull it, or run ./dev image"
  AMBIT_IMAGE=$docker_image exec "${driver[@]}" "$@"
}

# Compiling in Docker is too slow for a test, so the image is made from this host's build.
# Any arguments name the tests to run.
test_docker() {
  if ! has_docker; then
    skip "the image's tests: Docker is not installed, or its daemon cannot be reached"
    return 0
  fi
  say "testing the image"
  AMBIT_PREBUILT=${AMBIT_PREBUILT:-$bin/ambit} python3 -B "$root/tests/deploy/docker_test.py" "$@"
}
