#!/bin/sh
# Builds the wheel, and an archive for machines with no Python, and checks each from a fresh installation.
#
#   dist.sh TOOLS FOLDER      TOOLS is a virtual environment with scripts/packaging.txt
set -eu
tools=$1 folder=$2
root=$(dirname "$0")/..

fail() {
    echo "error: $*" >&2
    exit 1
}

host=$(rustc --print host-tuple)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch" "$root/LICENSE-CRATES"' EXIT
mkdir -p "$scratch/out" "$folder"

build_wheel() {
    python3 "$root/scripts/crate_licenses.py" "$host" >"$root/LICENSE-CRATES"
    "$tools/bin/maturin" build --release --manifest-path "$root/Cargo.toml" --out "$scratch/out"
    "$tools/bin/pip" install --quiet --no-index --no-compile --target "$scratch/site" "$scratch"/out/*.whl
}

# A tag that claims too much would install where the program cannot start. auditwheel reads its symbols to tell.
check_platform_tag() {
    tag=$(basename "$scratch"/out/*.whl .whl | cut -d - -f 3-)
    needed=$("$tools/bin/auditwheel" show "$scratch"/out/*.whl | tr '\n' ' ' | sed -n 's/.*following *platform *tag: *"\([^"]*\)".*/\1/p')
    case $tag in
        py3-none-manylinux_*) [ "$tag" = "py3-none-$needed" ] || fail "the wheel is tagged $tag, and needs ${needed:-an unknown platform}" ;;
        *) fail "the wheel is tagged $tag, and not for any Python on manylinux" ;;
    esac
}

build_archive() {
    program=$scratch/site/bin/partex
    name=$("$program" --version | tr ' ' -)-$host
    stage=$scratch/$name
    mkdir -p "$stage/completions" "$stage/licenses"
    cp -R "$program" "$root/README.md" "$root"/LICENSE-* "$root/docs" "$root/examples" "$root/scripts/ray_batch.py" "$stage"
    cp -R "$root/python-wasm/licenses" "$stage/licenses/interpreter"
    mv "$stage/LICENSE-CRATES" "$stage/licenses/crates.txt"
    for pair in bash:partex.bash zsh:_partex fish:partex.fish powershell:_partex.ps1 elvish:partex.elv; do
        "$program" completions "${pair%:*}" >"$stage/completions/${pair#*:}"
    done
    tar -czf "$scratch/out/$name.tar.gz" -C "$scratch" "$name"
    rm -r "$stage"
    tar -xzf "$scratch/out/$name.tar.gz" -C "$scratch"
}

# The archive's program is the wheel's. It runs with no cache and no variable of this build's.
check_program() {
    checks=$(env -i PARTEX_HOME="$scratch/home" "$stage/partex" doctor) || fail "the packed program is not well: $checks"
    echo "$checks"
    case $host in x86_64-*)
        # Fewer features would make a model slow, and more would shut out common processors.
        echo "$checks" | grep -q 'built for: avx avx2 bmi2 f16c fma$' ||
            fail "llama.cpp is not built for plain AVX2. Unset RUSTFLAGS and SOURCE_DATE_EPOCH, run 'cargo clean', and try again"
        ;;
    esac
}

build_wheel
case $host in *-linux-gnu) check_platform_tag ;; esac
build_archive
check_program

rm -f "$folder"/partex-*
for file in "$scratch"/out/*; do
    file=$(basename "$file")
    mv "$scratch/out/$file" "$folder"
    (cd "$folder" && if command -v sha256sum >/dev/null; then sha256sum "$file"; else shasum -a 256 "$file"; fi >"$file.sha256")
    echo "Wrote $folder/$file"
done
