# shellcheck shell=bash
# Tells whether a bundle was made from what a checkout holds now. It needs no git, which a GPU node may lack.

# engine_sources CHECKOUT prints the files that the engine is built from, each ended by a zero byte.
engine_sources() (
  cd "$1" && shopt -s globstar || exit
  for file in CMakeLists.txt {cmake,engine,app/cli}/**; do
    [[ ! -f $file ]] || printf '%s\0' "$file"
  done
)

# sources_digest CHECKOUT covers the engine, the check and its models.
sources_digest() (
  export LC_ALL=C
  cd "$1" || exit
  files=(scripts/gpu-{bundle,check} scripts/lib/{gpu-check-*.sh,bundle-launcher.sh,every-kind*} examples/{coba.toml,ring*})
  while IFS= read -r -d '' file; do files+=("$file"); done < <(engine_sources .)
  sha256sum -- "${files[@]}" | sha256sum | cut -c 1-16
)

# is_older_than_sources PROGRAM CHECKOUT
is_older_than_sources() {
  local file
  while IFS= read -r -d '' file; do
    [[ ! $2/$file -nt $1 ]] || return 0
  done < <(engine_sources "$2")
  return 1
}

# is_current BUNDLE CHECKOUT
is_current() { [[ $(<"$1/BUNDLE") == *"sources $(sources_digest "$2"),"* ]]; }
