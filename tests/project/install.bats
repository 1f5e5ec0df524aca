#!/usr/bin/env bats
# The project as others get it: from the tarball, installed, with the source tree gone.

# bats file_tags=sweep
load ../helpers

# A build of its own, whatever `make check` or `make sanitize` has put in the environment.
plain_make() {
	env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL -u VARIANT -u CFLAGS -u CPPFLAGS -u LDFLAGS \
		-u DESTDIR -u PREFIX -u BINDIR -u LIBDIR -u INCLUDEDIR -u MANDIR -u BASHDIR -u ZSHDIR \
		make --no-print-directory -j2 CFLAGS=-O0 "$@"
}

# Builds once, installs in each way that the tests look at, then removes the sources.
setup_file() {
	set -o pipefail
	cd "$BATS_FILE_TMPDIR" || return
	export WORK=$PWD USUAL=$PWD/usual SPLIT=$PWD/split STAGE="$PWD/staging area"
	unset LD_LIBRARY_PATH PKG_CONFIG_SYSROOT_DIR

	mkdir checkout unpacked
	cp -R "$ROOT"/{*,.ci,.clang-*,.gitignore} checkout
	rm -f checkout/mlpd-*.tar.gz checkout/*.deb
	plain_make -C checkout dist
	mv checkout/mlpd-*.tar.gz .
	tar -C unpacked -xzf mlpd-*.tar.gz

	local source=(unpacked/mlpd-*)
	plain_make -C "${source[0]}" install PREFIX="$USUAL"
	plain_make -C "${source[0]}" install PREFIX=/opt/mlpd DESTDIR="$STAGE"
	plain_make -C "${source[0]}" install PREFIX="$SPLIT" LIBDIR="$SPLIT/lib64/mlpd"
	plain_make -C "${source[0]}" dist
	mv "${source[0]}"/mlpd-*.tar.gz again.tar.gz
	rm -rf checkout unpacked
}

# files DIRECTORY: all but the directories, by relative name.
files() {
	(cd "$1" && find . ! -type d | sed 's,^\./,,' | sort)
}

release() {
	PKG_CONFIG_PATH=$USUAL/lib/pkgconfig pkg-config --modversion mlpd
}

# tools_work PREFIX
tools_work() {
	local tool
	for tool in "$1"/bin/*; do
		holds "$("$tool" --version)" "$(release)"
	done
	"$1/bin/mlpd-cat" "$DATA/v11-calls.mlpd.gz" | "$1/bin/mlpd-stack" --of calls --wrappers >folded
	same "$(total folded)" "$(jq .calls.total "$DATA/v11-calls.expect.json")"
}

# compile NAME LIBDIR shared|static COMPILER...: builds an example of libmlpd(3) as ./NAME.
compile() {
	local name=$1 libdir=$2 linking=$3 text flags query=(--cflags --libs)
	local link=("-Wl,-rpath,$libdir")

	if [[ $linking == static ]]; then
		query+=(--static)
		link=(-static)
	fi
	text=$(PKG_CONFIG_PATH=$libdir/pkgconfig pkg-config "${query[@]}" mlpd)
	read -ra flags <<<"$text"
	display "$USUAL/share/man/man3/libmlpd.3" "$name\\.c" >"$name.c"
	"${@:4}" -Wall -Wextra -Werror -o "$name" "$name.c" "${link[@]}" "${flags[@]}"
}

# summary_of TRACE: what ./summary should print.
summary_of() {
	jq -r '"data version \(.data_version)",
		"\(.calls.total) calls, \(.exceptions.throws // 0) throws, " +
		"\(.allocations.count) objects in \(.allocations.bytes) bytes"' "$DATA/$1.expect.json"
}

# examples_work LIBDIR shared|static COMPILER...
examples_work() {
	local trace
	compile summary "$@"
	for trace in v02-calls v11-calls v17-calls; do
		./summary "$DATA/$trace.mlpd.gz" >printed
		same "$(cat printed)" "$(summary_of "$trace")"
	done
	compile hottest "$@"
	./hottest <"$DATA/v17-sample.mlpd.gz" >printed
	same "$(wc -l <printed) $(head -n 1 printed | xargs)" '8 136 Work.Cpu:AlphaLeaf (int)'
	compile onecall "$@"
	./onecall >onecall.mlpd
	same "$("$USUAL/bin/mlpd-stack" -q onecall.mlpd)" 'Demo:Main () 500'
}

@test "the tarball has one top directory and nothing that was built" {
	tar -tzf "$WORK/mlpd-$(release).tar.gz" >listing
	same "$(cut -d/ -f1 listing | sort -u)" "mlpd-$(release)"
	holds "$(cat listing)" /README.md
	holds "$(cat listing)" /tests/data/v17-sample.mlpd.gz
	run -1 grep -E '/\.git/|/\.build/|/bin/mlpd-[a-z]*$|/lib/libmlpd\.|\.o$' listing
}

@test "a tree that was unpacked and built makes a tarball of the same files" {
	same "$(tar -tzf "$WORK/again.tar.gz")" "$(tar -tzf "$WORK/mlpd-$(release).tar.gz")"
}

@test "install puts each tool, library, page and completion in its place" {
	local path tool
	{
		printf '%s\n' include/mlpd{,_events,_span}.h share/mlpd/Mlpd.cs lib/pkgconfig/mlpd.pc lib/libmlpd.{a,so,so.0,"so.$(release)"}
		printf '%s\n' lib/libmlpd-loader.so lib/libmono-profiler-mlpd.so share/zsh/site-functions/_mlpd
		for tool in $(tools); do
			printf '%s\n' {bin,share/bash-completion/completions}/"$tool"
		done
		for path in "$ROOT"/man/*.[1-9]; do
			echo "share/man/man${path##*.}/${path##*/}"
		done
	} | sort >wanted
	same "$(files "$USUAL")" "$(cat wanted)"
}

@test "the installed tools need neither the sources nor LD_LIBRARY_PATH" {
	tools_work "$USUAL"
}

@test "DESTDIR gets the same files, and none of them mentions it" {
	same "$(files "$STAGE")" "$(files "$USUAL" | sed 's,^,opt/mlpd/,')"
	same "$(PKG_CONFIG_PATH=$STAGE/opt/mlpd/lib/pkgconfig pkg-config --variable=libdir mlpd)" \
		/opt/mlpd/lib
	run -1 grep -rlF "$STAGE" "$STAGE"
	empty "$(find "$STAGE" -lname '/*')"
	tools_work "$STAGE/opt/mlpd"
}

@test "the tools and pkg-config find the library in another LIBDIR" {
	[[ ! -e $SPLIT/lib ]]
	tools_work "$SPLIT"
	examples_work "$SPLIT/lib64/mlpd" shared cc
}

# loads_from PREFIX LIBDIR
loads_from() {
	local tool loaded
	for tool in "$1"/bin/*; do
		holds "$tool: $(ldd "$tool")" libmlpd.so.0
		loaded=$(ldd "$tool" | sed -n 's/.*libmlpd[^ ]* => \(.*\) (0x.*/\1/p')
		same "$(realpath "$loaded")" "$(realpath "$2/libmlpd.so")"
	done
}

@test "every tool loads the shared library that was installed with it" {
	loads_from "$USUAL" "$USUAL/lib"
	loads_from "$STAGE/opt/mlpd" "$STAGE/opt/mlpd/lib"
	loads_from "$SPLIT" "$SPLIT/lib64/mlpd"
}

@test "uninstall removes all that was installed, and nothing else" {
	tar -xzf "$WORK/mlpd-$(release).tar.gz" --strip-components=1
	mkdir copies
	cp -a "$USUAL" "$SPLIT" "$STAGE" copies
	touch copies/usual/bin/mlpd-of-my-own

	plain_make uninstall PREFIX="$PWD/copies/usual"
	plain_make uninstall PREFIX="$PWD/copies/split" LIBDIR="$PWD/copies/split/lib64/mlpd"
	plain_make uninstall PREFIX=/opt/mlpd DESTDIR="$PWD/copies/staging area"
	same "$(files copies)" usual/bin/mlpd-of-my-own
}

@test "the examples of libmlpd(3) work as C with the shared library" {
	examples_work "$USUAL/lib" shared cc -std=c11 -pedantic
	holds "$(readelf -d summary)" '[libmlpd.so.0]'
}

@test "the examples of libmlpd(3) work as C with the static library" {
	examples_work "$USUAL/lib" static cc -std=c11 -pedantic
	[[ $(readelf -d summary) != *libmlpd* ]]
}

@test "the examples of libmlpd(3) work as C++ with the shared library" {
	examples_work "$USUAL/lib" shared c++ -x c++ -std=c++11 -pedantic
	holds "$(readelf -d summary)" '[libmlpd.so.0]'
}

@test "the examples of libmlpd(3) work as C++ with the static library" {
	examples_work "$USUAL/lib" static c++ -x c++ -std=c++11 -pedantic
	[[ $(readelf -d summary) != *libmlpd* ]]
}

@test "the commands of libmlpd(3) link a program both ways" {
	local command commands
	display "$USUAL/share/man/man3/libmlpd.3" 'onecall\.c' >prog.c
	mapfile -t commands < <(display "$USUAL/share/man/man3/libmlpd.3" Linking)
	same ${#commands[@]} 2
	for command in "${commands[@]}"; do
		PKG_CONFIG_PATH=$USUAL/lib/pkgconfig sh -c "$command"
		same "$(LD_LIBRARY_PATH=$USUAL/lib ./a.out | "$USUAL/bin/mlpd-stack" -q)" 'Demo:Main () 500'
		rm a.out
	done
}

@test "the reading example of libmlpd(3) tells a cut trace from no trace" {
	compile summary "$USUAL/lib" shared cc
	run -3 ./summary "$DATA/v17-killed.mlpd.gz"
	holds "$output" 'cut short'
	holds "$output" "$(summary_of v17-killed | tail -n 1)"
	run -1 ./summary summary.c
	holds "$output" 'not a trace'
}

@test "the shared library has a versioned soname" {
	holds "$(readelf -d "$USUAL/lib/libmlpd.so")" 'Library soname: [libmlpd.so.0]'
	same "$(readlink "$USUAL/lib/libmlpd.so.0")" "libmlpd.so.$(release)"
}

# exports NM_OPTION LIBRARY. Type A is the name of a symbol version.
exports() {
	nm "$1" --defined-only "$2" | awk 'NF == 3 && $2 != "A" { sub(/@.*/, "", $3); print $3 }' | sort
}

@test "both libraries export the calls of libmlpd(3) and nothing else" {
	sed -n '/^\.SH SYNOPSIS/,/^\.fi/s/.*\(mlpd_[a-z_]*\)(.*/\1/p' \
		"$USUAL/share/man/man3/libmlpd.3" | sort >documented
	holds "$(cat documented)" mlpd_reader_next
	same "$(exports -D "$USUAL/lib/libmlpd.so")" "$(cat documented)"
	same "$(exports -g "$USUAL/lib/libmlpd.a")" "$(cat documented)"
}
