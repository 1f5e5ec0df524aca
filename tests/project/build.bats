#!/usr/bin/env bats
# What the Makefile rebuilds, on a copy of the few sources that these tests compile.
# bats file_tags=sweep
load ../helpers

OBJECT=.build/obj/lib/base/vec.o
LOADER=lib/libmlpd-loader.so

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir lib
	cp "$ROOT/Makefile" .
	cp -R "$ROOT"/lib/{base,loader,mlpd.h,mlpd_events.h} lib
	unset MAKEFLAGS MFLAGS MAKELEVEL VARIANT V CC CPPFLAGS CFLAGS LDFLAGS
}

@test "a change of compiler or flags compiles again, and only a change" {
	same "$(make "$OBJECT")" 'CC lib/base/vec.c'
	for setting in CFLAGS=-O0 "CPPFLAGS=-DTEXT='\"a b\\c\"'" CC=gcc; do
		settings+=("$setting")
		same "$(make "$OBJECT" "${settings[@]}")" 'CC lib/base/vec.c'
		empty "$(make "$OBJECT" "${settings[@]}")"
	done
	empty "$(env "${settings[@]}" make "$OBJECT")"
}

@test "a change of LDFLAGS only links again" {
	make "$LOADER"
	same "$(make "$LOADER" LDFLAGS=-Wl,-O1)" "LD $LOADER"
}

@test "install keeps the flags of the last build, unless it is given others" {
	cat >>Makefile <<-EOF
		all: ; @:
		install: ; @echo installed
	EOF
	sed -i "s,^all: \$(TOOLS).*,all: $OBJECT,; /^install: all/,/^\$/c install: all" Makefile
	make CFLAGS='-O0 -DKEPT'
	same "$(make install)" installed
	same "$(make install CFLAGS=-O1)" $'CC lib/base/vec.c\ninstalled'
}
