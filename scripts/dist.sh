#!/bin/sh
# Packs a built partex with its licences, completions and manual, and checks the archive.
#
#   dist.sh PROGRAM FOLDER
set -eu
program=$1 folder=$2
root=$(dirname "$0")/..

fail() {
    echo "error: $*" >&2
    exit 1
}

host=$(rustc --print host-tuple)
name=$("$program" --version | tr ' ' -)-$host
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
stage=$scratch/$name

mkdir -p "$stage/completions" "$stage/licenses" "$folder"
strip -o "$stage/partex" "$program"
cp -R "$root/README.md" "$root"/LICENSE-* "$root/docs" "$root/examples" "$root/scripts/ray_batch.py" "$stage"
cp -R "$root/python-wasm/licenses" "$stage/licenses/interpreter"
python3 "$root/scripts/crate_licenses.py" "$host" >"$stage/licenses/crates.txt"
for pair in bash:partex.bash zsh:_partex fish:partex.fish powershell:_partex.ps1 elvish:partex.elv; do
    "$program" completions "${pair%:*}" >"$stage/completions/${pair#*:}"
done
tar -czf "$scratch/$name.tar.gz" -C "$scratch" "$name"

# What is checked is the archive, with no cache and no variable of this build's.
rm -r "$stage"
tar -xzf "$scratch/$name.tar.gz" -C "$scratch"
checks=$(env -i PARTEX_HOME="$scratch/home" "$stage/partex" doctor) || fail "the packed program is not well: $checks"
echo "$checks"
case $host in x86_64-*)
    # Fewer features would make a model slow, and more would shut out common processors.
    echo "$checks" | grep -q 'built for: avx avx2 bmi2 f16c fma$' ||
        fail "llama.cpp is not built for plain AVX2. Unset RUSTFLAGS and SOURCE_DATE_EPOCH, run 'cargo clean', and try again"
    ;;
esac

mv "$scratch/$name.tar.gz" "$folder"
cd "$folder"
if command -v sha256sum >/dev/null; then sha256sum "$name.tar.gz"; else shasum -a 256 "$name.tar.gz"; fi >"$name.tar.gz.sha256"
echo "Wrote $PWD/$name.tar.gz"
