#!/usr/bin/env bash
# Builds CPython for wasm32-wasi and writes dist/ and licenses/. README.md explains the flags.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
work=${XDG_CACHE_HOME:-$HOME/.cache}/partex-python-wasm

python_version=3.13.5
debian_suite=trixie

# Debian source package, its upstream tarball, SHA-256.
sources="\
python3.13 python3.13_$python_version.orig.tar.xz 93e583f243454e6e9e4588ca2c2662206ad961659863277afcdb96801647d640
zlib zlib_1.3.dfsg+really1.3.1.orig.tar.gz 60dd315c07f616887caa029408308a018ace66e3d142726a97db164b3b8f69fb
bzip2 bzip2_1.0.8.orig.tar.gz ab5a03176ee106d3f0fa90e381da478ddae405918153cca248e682cd0c4a2269
xz-utils xz-utils_5.8.1.orig.tar.xz 0b54f79df85912504de0b14aec7971e3f964491af1812d83447005807513cd9e
sqlite3 sqlite3_3.46.1.orig.tar.xz d0cdd2ece271b29e7ce18095745d892517ee26d0f270065b3a25c2e9eb11639c"

# The ziglang hash is that of the x86-64 Linux wheel.
wheels="\
ziglang==0.15.2 --hash=sha256:806316453d1ede7174ed3fefb8e5348154629089c3bb5fe812dfd0e172fac130
tzdata==2026.6 --hash=sha256:0a10eec6e13ef16b627fabed9a5f2ba61a62b1c67f327305f4e7e412a70b4aec"

export LC_ALL=C TZ=UTC PYTHONHASHSEED=0
export SOURCE_DATE_EPOCH=1749600000 # CPython 3.13.5's release date, shown in sys.version.
export ZIG_GLOBAL_CACHE_DIR=$work/zig-cache ZIG_LOCAL_CACHE_DIR=$work/zig-cache
export PATH=$work/bin:$work/wheels/ziglang:$PATH
MAKEFLAGS=-j$(nproc)
export MAKEFLAGS
unset CC CFLAGS CPPFLAGS LDFLAGS LIBS PYTHONHOME PYTHONPATH

# step FUNCTION [INPUT...]: runs FUNCTION in the work folder, unless it has already succeeded with
# the same text and inputs. An input is any string, such as the stamp of an earlier step.
step() {
    local name=$1 key
    key=$({ declare -f "$name" && echo "$@"; } | sha256sum)
    if [[ -f stamps/$name && $(stamp "$name") == "$key" ]]; then
        return
    fi
    echo "$name (log: $work/logs/$name)"
    rm -f "stamps/$name"
    ("$name") >"logs/$name" 2>&1
    echo "$key" >"stamps/$name"
}

stamp() {
    (cd stamps && cat "$@")
}

# unpack PACKAGE: enters a fresh copy of its source, in a folder of the same name.
unpack() {
    rm -rf "$1"
    mkdir "$1"
    tar -xf downloads/"$1"_*.orig.tar.?z -C "$1" --strip-components=1 --no-same-owner
    cd "$1"
}

# library NAME ARGUMENT...: compiles the C files among the arguments, with the flags among them,
# into deps/libNAME.a. One at a time, since `zig cc -c` silently keeps only its first file.
library() {
    local archive=../deps/lib$1.a flags=() files=() argument
    for argument in "${@:2}"; do
        if [[ $argument == -* ]]; then flags+=("$argument"); else files+=("$argument"); fi
    done
    for argument in "${files[@]}"; do
        wasi-cc -O2 -DNDEBUG "${flags[@]}" -c "$argument"
    done
    rm -f "$archive"
    zig ar rcs "$archive" "${files[@]/%.c/.o}"
}

install_tools() {
    rm -rf build-python wheels
    micromamba create -y -p "$work/build-python" -c conda-forge "python=$python_version" pip
    build-python/bin/python -m pip install --no-deps --no-compile --require-hashes \
        --target wheels -r <(echo "$wheels")
    ln -sf ../build-python/bin/python3.13 ../build-python/bin/tclsh bin/
    cat >bin/wasi-cc <<'END'
#!/bin/sh
exec zig cc -target wasm32-wasi -g0 -Wno-date-time -fno-sanitize=undefined "$@"
END
    chmod +x bin/wasi-cc
}

# Asks this machine's Debian mirror through a private apt state, so the system's is left alone.
# The suite's signing key may be absent here; the pinned hashes are what is trusted.
download_sources() {
    local mirror package file hash
    # shellcheck disable=SC2016 # apt expands the variable.
    mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}
    : "${mirror:?no Debian mirror found: run apt-get update, or set DEBIAN_MIRROR}"
    mkdir -p downloads/lists/partial
    cd downloads
    echo "deb-src [trusted=yes] $mirror $debian_suite main" >sources.list
    local apt=(apt-get -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$PWD/lists" -o Dir::State::Status=/dev/null -o "Dir::Cache=$PWD")
    "${apt[@]}" update
    while read -r package file hash; do
        [[ -f $file ]] || "${apt[@]}" source --download-only --tar-only "$package"
        sha256sum --check <<<"$hash  $file"
    done <<<"$sources"
}

build_zlib() {
    unpack zlib
    library z -DHAVE_UNISTD_H ./*.c
    cp zlib.h zconf.h ../deps
}

build_bzip2() {
    unpack bzip2
    library bz2 blocksort.c bzlib.c compress.c crctable.c decompress.c huffman.c randtable.c
    cp bzlib.h ../deps
}

build_xz() {
    unpack xz-utils
    ./configure --host=wasm32-wasi --disable-shared --disable-threads --disable-nls \
        --disable-sandbox --disable-dependency-tracking \
        CC=wasi-cc AR='zig ar' RANLIB='zig ranlib' CFLAGS=-O2
    make -C src/liblzma
    cp -r src/liblzma/.libs/liblzma.a src/liblzma/api/{lzma,lzma.h} ../deps
}

build_sqlite() {
    unpack sqlite3
    local features=(-DSQLITE_ENABLE_{FTS5,RTREE,MATH_FUNCTIONS})
    make -j1 -f Makefile.linux-gcc TOP=. BCC='zig cc -O1' OPTS="${features[*]}" sqlite3.c
    library sqlite3 sqlite3.c "${features[@]}" -DSQLITE_THREADSAFE=0 -DSQLITE_TEMP_STORE=3 \
        -DSQLITE_OMIT_{WAL,LOAD_EXTENSION} -DSQLITE_MAX_MMAP_SIZE=0 \
        -DSQLITE_DEFAULT_UNIX_VFS='"unix-none"' -DHAVE_{USLEEP,LOCALTIME_R}=1
    cp sqlite3.h ../deps
}

configure_cpython() {
    unpack python3.13
    # Give WASI the nesting limits of native Linux.
    sed -i '/^#elif defined(__wasi__)/,/^#else/s/LIMIT 5000/LIMIT 10000/' Include/cpython/pystate.h
    sed -i 's/define MAXSTACK 4000/define MAXSTACK 6000/' Parser/parser.c
    sed -i 's/define MAX_MARSHAL_STACK_DEPTH 1500/define MAX_MARSHAL_STACK_DEPTH 2000/' Python/marshal.c
    # zig refuses these flags, and link_reactor sets the memory layout.
    sed -i 's/ -z stack-size=8388608 -Wl,--stack-first -Wl,--initial-memory=20971520//' configure

    # zig has headers for these, but WASI does not implement them.
    {
        cat Tools/wasm/config.site-wasm32-wasi
        printf 'ac_cv_header_%s_h=no\n' pthread netdb sys_epoll sys_timerfd sys_eventfd libintl
        printf 'ac_cv_func_%s=no\n' gethostby{name,name_r,addr} getservby{name,port} getprotobyname \
            hstrerror gethostname inet_ntoa epoll_create{,1} timerfd_create setgroups mmap dlopen
        echo ac_cv_lib_intl_textdomain=no
        echo ac_cv_sizeof_pthread_t=4 # Its test needs pthread.h.
    } >config.site

    CONFIG_SITE=./config.site ./configure --host=wasm32-wasi --build="$(./config.guess)" \
        --prefix=/usr/local --with-build-python=python3.13 --with-pkg-config=no \
        --with-pymalloc --without-mimalloc --disable-test-modules \
        CC=wasi-cc AR='zig ar' OPT='-DNDEBUG -O2' CPPFLAGS=-I../deps LDFLAGS=-L../deps
}

build_cpython() {
    make -C python3.13 libpython3.13.a pybuilddir.txt
}

link_reactor() {
    cd python3.13
    cp "$here/reactor.c" .
    wasi-cc -O2 -DNDEBUG -Wall -Wextra -Werror -I. -IInclude -mexec-model=reactor -s \
        -Wl,-z,stack-size=8388608 -o ../python.wasm reactor.c libpython3.13.a \
        Modules/_decimal/libmpdec/libmpdec.a Modules/expat/libexpat.a Modules/_hacl/*.a ../deps/*.a \
        -lwasi-emulated-{signal,getpid,process-clocks}
}

pack() {
    mkdir -p "$here/dist"
    python3.13 "$here/pack.py" python3.13 wheels/tzdata/zoneinfo .
    local file
    for file in python.wasm stdlib.tar zoneinfo.tar; do
        zstd -q -f -19 "$file" -o "$file.zst"
        install -m 644 "$file.zst" "$here/dist/"
    done
}

copy_licenses() {
    local out=$here/licenses zig=wheels/ziglang
    mkdir -p "$out"
    cp python3.13/LICENSE "$out/cpython.txt"
    cp python3.13/Doc/license.rst "$out/cpython-incorporated.txt"
    cp python3.13/Modules/expat/COPYING "$out/expat.txt"
    sed '/\*\//q' python3.13/Modules/_decimal/libmpdec/mpdecimal.c >"$out/libmpdec.txt"
    sed '/\*\//q' python3.13/Modules/_hacl/Hacl_Hash_MD5.c >"$out/hacl-star.txt"
    sed '/\*\//q' python3.13/Modules/_hacl/include/krml/lowstar_endianness.h >"$out/karamel.txt"
    sed '/\*\//q' python3.13/Modules/_blake2/impl/blake2b-ref.c >"$out/blake2.txt"
    cp zlib/LICENSE "$out/zlib.txt"
    cp bzip2/LICENSE "$out/bzip2.txt"
    cat xz-utils/COPYING{,.0BSD} >"$out/xz.txt"
    cp sqlite3/LICENSE.md "$out/sqlite.txt"
    cat "$zig"/lib/libc/wasi/LICENSE{,-MIT} >"$out/wasi-libc.txt"
    sed 5q "$zig/lib/libc/wasi/emmalloc/emmalloc.c" >"$out/emmalloc.txt"
    cp "$zig/lib/libc/wasi/libc-bottom-half/cloudlibc/LICENSE" "$out/cloudlibc.txt"
    cp "$zig/lib/libc/musl/COPYRIGHT" "$out/musl.txt"
    cp "$zig/LICENSE" "$out/zig-compiler-rt.txt"
    cp wheels/tzdata-*/licenses/LICENSE "$out/tzdata.txt"
    cp wheels/tzdata-*/licenses/licenses/LICENSE_APACHE "$out/apache-2.0.txt"
}

mkdir -p "$work"/{bin,deps,logs,stamps}
cd "$work"
step install_tools "$python_version" "$wheels"
step download_sources "$sources"
toolchain=$(stamp install_tools download_sources && declare -f unpack library)
for name in build_{zlib,bzip2,xz,sqlite}; do
    step "$name" "$toolchain"
done
step configure_cpython "$(stamp build_{zlib,bzip2,xz,sqlite})"
step build_cpython "$(stamp configure_cpython)"
(link_reactor)
pack
copy_licenses
ls -l "$here/dist"
