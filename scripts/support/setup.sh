# shellcheck shell=bash
# What the entry points share: installing and building. All of it writes to stderr, which leaves
# stdout to the job.

root=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd -P)
# shellcheck source=packages.sh
source "$root/scripts/support/packages.sh"

needed_packages=()

say() {
  echo "graze: $*" >&2
}

die() {
  say "$@"
  exit 2
}

# Prints the comment at the top of the running script.
usage() {
  sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
}

apt_get() {
  local command=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300 "$@")
  if ((EUID != 0)); then
    command=(sudo "${command[@]}")
  fi
  "${command[@]}" </dev/null >&2
}

install_packages() {
  has_command apt-get ||
    die "install your system's versions of these Debian packages, then try again: $*"
  ((EUID == 0)) || has_command sudo ||
    die "packages are missing and there is no sudo. As root, run: apt-get install $*"
  say "installing with apt-get: $*"
  local install=(install -y --no-install-recommends "$@")
  # The package lists may be absent, which a dry run shows, or outdated, which only a download does.
  if ! apt-get --simulate "${install[@]}" &>/dev/null || ! apt_get "${install[@]}"; then
    apt_get update || say "apt-get update failed; trying with the lists at hand"
    apt_get "${install[@]}" || die "could not install: $*"
  fi
}

# need GROUP_OR_PACKAGE...: installs whatever of them is missing.
need() {
  local name package missing=()
  for name; do
    for package in $(packages_of "$name"); do
      needed_packages+=("$package")
      has_package "$package" || missing+=("$package")
    done
  done
  ((${#missing[@]} == 0)) || install_packages "${missing[@]}"
}

build_folder() {
  if [[ $1 == release ]]; then
    echo "$root/build"
  else
    echo "$root/build-$1"
  fi
}

# Shows a command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || {
    echo "$output" >&2
    return 1
  }
}

# configure PRESET [OPTION=ON...]: runs CMake, unless it already ran with these options and with
# the needed packages in place. Options that an earlier job turned on stay on.
configure() {
  local preset=$1 folder item current=true
  local options=("${@:2}" "GRAZE_WERROR=${GRAZE_WERROR:-OFF}")
  folder=$(build_folder "$preset")
  local seen=" " cache=
  [[ ! -f $folder/CMakeCache.txt ]] || cache=$(<"$folder/CMakeCache.txt")$'\n'
  if [[ -f $folder/build.ninja && -f $folder/packages.txt ]]; then
    seen=" $(<"$folder/packages.txt") "
  fi
  for item in "${needed_packages[@]}"; do
    [[ $seen == *" $item "* ]] || { seen+="$item " current=false; }
  done
  for item in "${options[@]}"; do
    [[ $cache == *$'\n'"${item/=/:BOOL=}"$'\n'* ]] || current=false
  done
  # A cache from another generator, or from before the checkout moved, can't be reused.
  if [[ $cache != *$'CMAKE_GENERATOR:INTERNAL=Ninja\n'* ||
    $cache != *"CMAKE_HOME_DIRECTORY:INTERNAL=$root"$'\n'* ]]; then
    rm -f "$folder/CMakeCache.txt"
    current=false
  fi
  if ! $current; then
    (cd "$root" && quietly cmake --preset "$preset" "${options[@]/#/-D}") ||
      die "CMake could not configure $folder"
    xargs <<<"$seen" >"$folder/packages.txt"
  fi
}

# Ninja, silent when there is nothing to do.
run_ninja() {
  local line started=false
  ninja -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "$@" 2>&1 | while IFS= read -r line; do
    case $line in
      "ninja: Entering directory"* | "ninja: no work to do." | *"Re-checking globbed"* | "-- "*) ;;
      \[[0-9]*/[0-9]*\]*)
        $started || say "building"
        started=true
        [[ ! -t 2 ]] || printf '\r\033[K%.78s\r' "$line" >&2
        ;;
      *) echo "$line" >&2 ;;
    esac
  done
  local status=${PIPESTATUS[0]}
  [[ ! -t 2 ]] || printf '\033[K' >&2
  return "$status"
}

# build PRESET "TARGET..." [OPTION=ON...]. Jobs that start together take turns.
build() {
  local folder targets
  folder=$(build_folder "$1")
  read -ra targets <<<"$2"
  [[ -d $folder ]] || mkdir -p "$folder"
  (
    ! has_command flock || flock 9
    configure "$1" "${@:3}"
    run_ninja -C "$folder" "${targets[@]}" || die "the build failed"
  ) 9>"$folder/lock"
}

# Unpacks libcgal-demo's meshes once, and names their folder in GRAZE_MESHES.
unpack_meshes() {
  [[ -z ${GRAZE_MESHES:-} ]] || return 0
  local archive=/usr/share/doc/libcgal-dev/data.tar.gz folder=$root/.cache/meshes scratch
  if [[ ! -d $folder ]]; then
    mkdir -p "$root/.cache"
    scratch=$(mktemp -d "$folder.XXXXXX")
    if [[ ! -f $archive ]]; then
      # Slim systems tell dpkg to leave out /usr/share/doc.
      has_command apt-get || die "set GRAZE_MESHES to the data/meshes folder of CGAL's sources"
      say "downloading libcgal-demo for its meshes"
      apt-cache show libcgal-demo 2>/dev/null | grep -q '^Filename:' || apt_get update
      (cd "$scratch" && quietly apt-get download libcgal-demo && dpkg-deb -x ./*.deb .) ||
        die "could not download libcgal-demo"
      archive=$scratch$archive
    fi
    tar -xzf "$archive" -C "$scratch" data/meshes
    mv -T "$scratch/data/meshes" "$folder" || [[ -d $folder ]]
    rm -rf "$scratch"
  fi
  export GRAZE_MESHES=$folder
}
