# Targets: all, deps, demo, check, check-agent, check-monos, check-programs, check-portable, check-viewers,
# sanitize, sanitize-threads, stress, fuzz, coverage, lint, abi, compare, format, bench, install, uninstall, deb, dist,
# clean. V=1 shows the commands. JOBS=N builds and tests on N cores, not on all.

VERSION := $(shell sed -n 's/^.define MLPD_VERSION "\(.*\)"/\1/p' lib/mlpd.h)
SONAME := libmlpd.so.0

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(PREFIX)/share/man
BASHDIR ?= $(PREFIX)/share/bash-completion/completions
ZSHDIR ?= $(PREFIX)/share/zsh/site-functions
DEBDIR ?= .

CFLAGS ?= -O2 -g
OBJCOPY ?= objcopy
# Intel's Skylake processors are slow at a jump across a 32-byte boundary. Not every assembler has this.
ALIGN_JUMPS := -Wa,-mbranches-within-32B-boundaries
ALIGN_JUMPS := $(shell object=$$(mktemp) && $(CC) $(ALIGN_JUMPS) -c -o $$object -xc /dev/null 2>/dev/null && \
	echo $(ALIGN_JUMPS); rm -f $$object)
SANITIZED := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all

# Debian's names. PACKAGES builds and tests; the other lists are for the targets that they name.
PACKAGES := gcc g++ libc6-dev binutils pkg-config zlib1g-dev libisal-dev libjansson-dev bats parallel jq gzip \
	bsdutils libdevel-nytprof-perl libxml2-utils libmono-2.0-dev libdw-dev libelf-dev libexpat1-dev \
	libncurses-dev
LINT_PACKAGES := clang clang-format clang-tidy shellcheck mandoc abigail-tools
AGENT_PACKAGES := heaptrack mono-mcs mono-utils mono-runtime-boehm iproute2 strace time tmux
PROGRAM_PACKAGES := mono-mcs mono-xbuild nunit-console libnunit-framework2.6.3-cil boogie \
	libnewtonsoft-json5.0-cil iproute2
PORTABLE_PACKAGES := musl-tools
DEB_PACKAGES := dpkg-dev
VIEWER_PACKAGES := chromium fonts-dejavu-core golang-go mono-utils lcov \
	mono-mcs libmono-profiler iproute2 bash-completion zsh $(DEB_PACKAGES)
FUZZ_PACKAGES := clang libclang-rt-dev llvm
BENCH_PACKAGES := heaptrack mono-utils libmono-profiler time linux-perf $(PROGRAM_PACKAGES)

# `make VARIANT=NAME CC=... CFLAGS=...` builds apart from the usual build, all under .build/NAME.
BUILD := .build$(if $(VARIANT),/$(VARIANT))
OUT := $(if $(VARIANT),$(BUILD)/)
Q := $(if $(V),,@)
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))

# Several goals, as in `make clean all` or `make check bench`, still run one after the other.
JOBS ?= $(shell nproc)
OTHER_GOALS := $(filter-out deps all units,$(MAKECMDGOALS))
ifeq ($(MAKELEVEL)$(word 2,$(OTHER_GOALS))$(filter clean format,$(OTHER_GOALS)),0)
MAKEFLAGS += -j$(JOBS)
endif

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wundef -Wvla -Wwrite-strings
LANGUAGE = -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Ilib -I. -isystem $(MONO_INCLUDE)
LIBS = -ljansson -lz $(if $(ISAL),-lisal) -lm -pthread
SYMBOL_LIBS := -ldw -lelf -lsupc++ -ldl -lrt
SCREEN_LIBS := -lncursesw -ltinfo

# ISA-L inflates where it is installed. `make ISAL=` leaves that to zlib.
ISAL ?= $(shell pkg-config --exists libisal 2>/dev/null && echo yes)

# The agent is built only where Mono's headers are. It does not link to Mono, which loads it.
MONO_INCLUDE ?= /usr/include/mono-2.0
HAS_MONO = $(wildcard $(MONO_INCLUDE)/mono/metadata/profiler.h)

# Each of these is kept in a file, so that a change rebuilds what depends on it. sudo drops the
# environment, so `make install` takes those that it is not given from the last build.
SETTINGS := CC CPPFLAGS CFLAGS LDFLAGS ISAL
settings = $(1:%=$(BUILD)/settings/%)
ifeq ($(MAKECMDGOALS),install)
$(foreach kept,$(notdir $(wildcard $(call settings,$(SETTINGS)))), \
	$(if $(filter default file undefined,$(origin $(kept))), \
		$(eval $(kept) := $$(shell cat $(call settings,$(kept))))))
endif
COMPILING := $(call settings,CC CPPFLAGS CFLAGS)
LINKING := $(call settings,LDFLAGS ISAL)
inputs = $(filter-out $(LINKING),$^)

sources = $(wildcard $(1:%=lib/%/*.c))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
TOOL_SOURCES := $(wildcard bin/mlpd-*.c)
PUBLIC_OBJECTS := $(call objects,$(call sources,base wire json stream runtime trace api))
AGENT_SOURCES := $(call sources,agent coverage sampler unwind)
ALL_OBJECTS := $(call objects,$(filter-out $(TOOL_SOURCES) $(AGENT_SOURCES) lib/loader/%, \
	$(wildcard lib/*/*.c formats/*.c bin/*.c))) \
	$(BUILD)/flame_page.o
TOOLS := $(patsubst %.c,$(OUT)%,$(TOOL_SOURCES))
UNITS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/*.c))
FUZZERS := $(patsubst tests/%.c,$(BUILD)/%,$(wildcard tests/fuzz/*.c))
STRESSES := $(patsubst tests/%.c,$(BUILD)/%,$(wildcard tests/stress/*.c))
SHARED := $(OUT)lib/$(SONAME)
STATIC := $(OUT)lib/libmlpd.a
AGENT := $(OUT)lib/libmono-profiler-mlpd.so
LOADER := $(OUT)lib/libmlpd-loader.so
PRIVATE := $(BUILD)/private.a
MANUALS := $(wildcard man/*.[1-9])

# The tools look for the library relative to themselves, here and wherever they are installed.
RPATH := $(sort $$ORIGIN/../lib $$ORIGIN/$(shell realpath -ms --relative-to='$(BINDIR)' '$(LIBDIR)'))

.PHONY: all deps demo check check-agent check-monos check-programs check-portable check-viewers sanitize sanitize-threads stress fuzz fuzzers coverage lint abi compare format bench install uninstall deb dist clean units FORCE
.DELETE_ON_ERROR:
.SECONDARY:

all: $(TOOLS) $(OUT)lib/libmlpd.so $(STATIC) $(if $(HAS_MONO)$(AFTER_DEPS),$(AGENT) $(LOADER))

units: $(UNITS) $(FUZZERS) $(STRESSES)

define compile
	@mkdir -p $(@D)
	@echo "CC $<"
	$(Q)$(CC) $(LANGUAGE) $(WARNINGS) $(ALIGN_JUMPS) -fPIC -fvisibility=hidden $(CPPFLAGS) $(CFLAGS) $(FUZZ_GUIDE) -MMD -MP -c -o $@ $<
endef

# With `make deps check`, nothing is compiled until the packages are there.
$(call settings,$(SETTINGS) RPATH): $(BUILD)/settings/%: FORCE | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@value='$(subst ','\'',$($*))'; printf '%s\n' "$$value" | cmp -s - $@ || printf '%s\n' "$$value" >$@

sanitize sanitize-threads stress fuzz coverage: | $(AFTER_DEPS)

$(BUILD)/obj/%.o: %.c $(COMPILING)
	$(compile)

# Debian has no static ISA-L, so the static library does without.
$(BUILD)/obj/static/inflater.o: lib/stream/inflater.c $(COMPILING)
	$(compile)

# The flame graph page as a C array, with each line "@include FILE" replaced by that file.
$(BUILD)/flame_page.html: formats/flame/page.html $(wildcard formats/flame/*)
	@mkdir -p $(@D)
	$(Q)awk '$$1 != "@include" { print; next } \
		{ while ((got = getline line <("$(<D)/" $$2)) > 0) print line; if (got) exit 1 }' $< >$@

$(BUILD)/flame_page.c: $(BUILD)/flame_page.html
	$(Q){ echo 'const unsigned char flame_page[] = {' && \
		od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' && echo '0};'; } >$@

$(BUILD)/flame_page.o: $(BUILD)/flame_page.c $(COMPILING)
	@echo "CC $<"
	$(Q)$(CC) -fPIC -fvisibility=hidden $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(SHARED): $(PUBLIC_OBJECTS) lib/mlpd.map $(LINKING)
	@mkdir -p $(@D)
	@echo "LD $@"
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),--version-script,lib/mlpd.map \
		-o $@ $(PUBLIC_OBJECTS) $(LIBS)

$(OUT)lib/libmlpd.so: $(SHARED)
	$(Q)ln -sf $(SONAME) $@

# One object with local private names, which could otherwise clash with a program's own.
$(STATIC): $(filter-out %/inflater.o,$(PUBLIC_OBJECTS)) $(BUILD)/obj/static/inflater.o
	@mkdir -p $(@D)
	@echo "AR $@"
	$(Q)$(LD) -r -o $(BUILD)/libmlpd.o $^
	$(Q)$(OBJCOPY) --localize-hidden $(BUILD)/libmlpd.o
	$(Q)rm -f $@ && $(AR) rcs $@ $(BUILD)/libmlpd.o

# The tools take the public calls from the shared library and the private layers from here.
$(PRIVATE): $(ALL_OBJECTS)
	$(Q)rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/agent.a: $(call objects,$(call sources,base wire json stream runtime ring))
	$(Q)rm -f $@ && $(AR) qcs $@ $^

# In LD_PRELOAD it must start first, and load into programs without Mono: so it binds lazily.
$(AGENT): $(call objects,$(AGENT_SOURCES)) $(BUILD)/agent.a $(LINKING)
	@mkdir -p $(@D)
	@echo "LD $@"
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,--exclude-libs,ALL,-z,nodelete,-z,lazy,-z,initfirst \
		-o $@ $(inputs) $(SYMBOL_LIBS) -lz -lm

$(LOADER): $(call objects,lib/loader/loader.c) $(LINKING)
	@mkdir -p $(@D)
	@echo "LD $@"
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@ $(inputs) -ldl

$(call objects,lib/stream/inflater.c): $(call settings,ISAL)
$(call objects,lib/stream/inflater.c): LANGUAGE += $(if $(ISAL),-DHAVE_ISAL)

$(TOOLS): $(OUT)bin/%: $(BUILD)/obj/bin/%.o $(SHARED) $(PRIVATE) $(call settings,RPATH) $(LINKING)
	@mkdir -p $(@D)
	@echo "LD $@"
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $(RPATH:%=-Wl,-rpath,'%') -o $@ $< \
		-Wl,--no-as-needed $(SHARED) $(PRIVATE) $(LIBS) $(if $(filter mlpd-record,$*),$(SYMBOL_LIBS)) \
		$(if $(filter mlpd-top,$*),$(SCREEN_LIBS))

$(UNITS): $(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(PRIVATE) $(LINKING)
	@mkdir -p $(@D)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(inputs) $(LIBS)

# The rig runs the tools inside a test program: see tests/rig/run.h and system.h.
$(BUILD)/mains/%.o: $(BUILD)/obj/bin/%.o
	@mkdir -p $(@D)
	$(Q)$(OBJCOPY) --redefine-sym main=$(subst -,_,$*) $< $@

$(BUILD)/rig.a: $(call objects,$(wildcard tests/rig/*.c)) $(TOOL_SOURCES:bin/%.c=$(BUILD)/mains/%.o)
	$(Q)rm -f $@ && $(AR) qcs $@ $^

WRAPPED = exit atexit $(shell sed -n 's/^WRAP.\([a-z0-9_]*\),.*/\1/p' tests/rig/system.c)

$(FUZZERS) $(STRESSES): $(BUILD)/%: $(BUILD)/obj/tests/%.o $(BUILD)/rig.a $(PRIVATE) $(LINKING)
	@mkdir -p $(@D)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $(if $(filter fuzz/%,$*),$(FUZZ_ENGINE)) $(WRAPPED:%=-Wl,--wrap=%) -o $@ $(inputs) \
		-l:libjansson.a -l:libz.a -lexpat $(filter-out -ljansson -lz,$(LIBS))

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d)

deps:
	@.ci/deps $(PACKAGES) $(if $(filter lint sanitize abi,$(MAKECMDGOALS) $(FOR)),$(LINT_PACKAGES)) \
		$(if $(filter check-viewers,$(MAKECMDGOALS) $(FOR)),$(VIEWER_PACKAGES) \
			$(if $(shell command -v npm),,npm)) \
		$(if $(filter check-agent check-monos,$(MAKECMDGOALS) $(FOR)),$(AGENT_PACKAGES)) \
		$(if $(filter check-programs,$(MAKECMDGOALS) $(FOR)),$(PROGRAM_PACKAGES)) \
		$(if $(filter check-portable,$(MAKECMDGOALS) $(FOR)),$(PORTABLE_PACKAGES)) \
		$(if $(filter deb,$(MAKECMDGOALS) $(FOR)),$(DEB_PACKAGES)) \
		$(if $(filter fuzz coverage,$(MAKECMDGOALS) $(FOR)),$(FUZZ_PACKAGES)) \
		$(if $(filter bench,$(MAKECMDGOALS) $(FOR)),$(BENCH_PACKAGES))

demo: all
	$(Q).ci/demo '$(OUT)bin' $(BUILD)/demo

# The other folders need more than `make deps` installs, and have targets of their own.
CHECKED := $(filter-out tests/agent/% tests/real/% tests/viewers/%,$(wildcard tests/*.bats tests/*/*.bats))

# Whole files run side by side, through GNU parallel, and are printed in order.
side_by_side = $(if $(filter-out 1,$(JOBS)),$(if $(findstring GNU,$(shell parallel --version 2>&1)), \
	--jobs $(JOBS) --no-parallelize-within-files))

check: all units
	$(Q)MLPD_BIN='$(CURDIR)/$(OUT)bin' MLPD_UNITS='$(CURDIR)/$(BUILD)/unit' \
		bats $(side_by_side) $(BATSFLAGS) $(or $(TESTS),$(CHECKED))

# The agent and mlpd-record on a real Mono. MONO and MCS may name another. Mono 6.12 brings Roslyn.
check-agent: all .build/mono/6.12
	$(Q)MLPD_BIN='$(CURDIR)/$(OUT)bin' bats $(BATSFLAGS) $(or $(TESTS),tests/agent)

# The same on the other runtimes that the agent is for, which come from conda-forge.
check-monos: all .build/mono/5.14 .build/mono/6.12
	$(Q)set -e; for mono in $(filter .build/mono/%,$^); do echo "== $$mono"; \
		MONO='$(CURDIR)'/$$mono/bin/mono MCS='$(CURDIR)'/$$mono/bin/mcs \
		$(MAKE) --no-print-directory check-agent; done

.build/mono/%:
	micromamba create -qy -p '$(CURDIR)/$@' -c conda-forge mono=$*

# Programs that we did not write, plain and under every mode of mlpd-record.
check-programs: all
	$(Q)MLPD_BIN='$(CURDIR)/$(OUT)bin' bats $(BATSFLAGS) $(or $(TESTS),tests/real)

# The tools with musl and with glibc 2.28, which comes from conda-forge.
check-portable: | $(AFTER_DEPS)
	$(Q).ci/portable

# The outputs in the programs that they are for, some of which come from npm and conda-forge.
check-viewers: all .build/viewers/ready
	$(Q)MLPD_BIN='$(CURDIR)/$(OUT)bin' bats $(BATSFLAGS) $(or $(TESTS),tests/viewers)

.build/viewers/ready: .ci/install-viewers tests/viewers/package.json | $(AFTER_DEPS)
	$(Q).ci/install-viewers $(@D) && touch $@

# Status 99 is none of the tools' own, so no test takes a finding for an expected failure.
sanitize:
	$(Q)ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99 $(MAKE) --no-print-directory check \
		VARIANT=sanitize CFLAGS='$(SANITIZED)'

# The tests of tests/robustness/stress.bats at full length, under the sanitizers.
stress:
	$(Q)SEEDS=50 STRIDE=1 CORRUPTIONS=10000 $(MAKE) --no-print-directory sanitize TESTS=tests/robustness/stress.bats

# Each of FUZZ_TARGETS for FUZZ_SECONDS. Only the code under test guides the fuzzer.
FUZZ_TARGETS ?= $(notdir $(FUZZERS))
FUZZ_SECONDS ?= 60

$(BUILD)/obj/tests/%.o: FUZZ_GUIDE :=

fuzz:
	$(Q)$(MAKE) --no-print-directory fuzzers VARIANT=fuzzer CC=clang CFLAGS='$(SANITIZED)' \
		CPPFLAGS=-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
	$(Q)tests/fuzz/run .build/fuzzer $(FUZZ_SECONDS) $(FUZZ_TARGETS)

fuzzers: FUZZ_GUIDE := -fsanitize=fuzzer-no-link
fuzzers: FUZZ_ENGINE := -fsanitize=fuzzer
fuzzers: $(FUZZERS) $(BUILD)/stress/seeds

coverage: export LLVM_PROFILE_FILE := $(CURDIR)/.build/coverage/counts/%m.profraw
coverage:
	$(Q)rm -rf .build/coverage/counts
	$(Q)$(MAKE) --no-print-directory check VARIANT=coverage CC=clang \
		CFLAGS='-O1 -fprofile-instr-generate -fcoverage-mapping'
	$(Q).ci/coverage .build/coverage .build/fuzzer/corpus

# Only the tests tagged "threads", unless TESTS names files. This build also inflates with zlib.
# A tool that fails exits without joining its threads.
sanitize-threads:
	$(Q)TSAN_OPTIONS=exitcode=99:report_thread_leaks=0 $(MAKE) --no-print-directory check VARIANT=threads ISAL= \
		CFLAGS='-O1 -g1 -fsanitize=thread' $(if $(TESTS),,BATSFLAGS='$(BATSFLAGS) --filter-tags threads')

lint: $(SHARED)
	$(Q).ci/lint $(SHARED) $(LANGUAGE)

# Accepts the library's interface as the baseline that lint compares with.
abi: $(SHARED)
	$(Q).ci/abi refresh $(SHARED)

# Lists where the tools differ from those of COMMIT, which is the latest release unless given.
COMMIT ?= b0e8b54
COMPARED_TRACES ?= $(wildcard tests/data/*.mlpd.gz tests/data/*/*.mlpd.gz)

compare: all
	$(Q).ci/compare '$(OUT)bin' $(COMMIT) $(COMPARED_TRACES)

format:
	$(Q)clang-format -i $$(find bin lib formats tests -name '*.[ch]' -o -name '*.cc')

# Some rows are beside the tools of COMMIT. With AVX-512, the speeds are measured without it too.
WITHOUT_AVX512 = $(shell grep -qsw avx512_vbmi2 /proc/cpuinfo && echo without-avx512)

bench: all
	$(Q)$(if $(WITHOUT_AVX512),$(MAKE) --no-print-directory VARIANT=$(WITHOUT_AVX512) CPPFLAGS=-DWITHOUT_AVX512)
	$(Q)EARLIER_BIN=$$(.ci/build-commit $(COMMIT))/bin OTHER_BIN=$(WITHOUT_AVX512:%=.build/%/bin) \
		tests/bench/run '$(OUT)bin' .build/bench $(ROWS)

installed_manual = '$(DESTDIR)$(MANDIR)/man$(subst .,,$(suffix $(1)))/$(notdir $(1))'
completion = sed 's/@TOOLS@/$(notdir $(TOOLS))/' lib/cli/completion.$(1) | install -D -m 644 /dev/stdin

install: all
	install -d '$(DESTDIR)$(BINDIR)' '$(DESTDIR)$(LIBDIR)/pkgconfig' '$(DESTDIR)$(INCLUDEDIR)'
	install -m 755 $(TOOLS) '$(DESTDIR)$(BINDIR)'
	install -m 644 $(SHARED) '$(DESTDIR)$(LIBDIR)/libmlpd.so.$(VERSION)'
	ln -sf libmlpd.so.$(VERSION) '$(DESTDIR)$(LIBDIR)/$(SONAME)'
	ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/libmlpd.so'
	install -m 644 $(STATIC) $(wildcard $(AGENT) $(LOADER)) '$(DESTDIR)$(LIBDIR)'
	install -m 644 lib/mlpd.h lib/mlpd_events.h lib/span/mlpd_span.h '$(DESTDIR)$(INCLUDEDIR)'
	install -D -m 644 lib/span/Mlpd.cs '$(DESTDIR)$(DATADIR)/mlpd/Mlpd.cs'
	sed -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|' \
		-e 's|@VERSION@|$(VERSION)|' lib/mlpd.pc.in | \
		install -m 644 /dev/stdin '$(DESTDIR)$(LIBDIR)/pkgconfig/mlpd.pc'
	$(Q)set -e; $(foreach page,$(MANUALS),install -D -m 644 $(page) $(call installed_manual,$(page));)
	$(Q)set -e; for tool in $(notdir $(TOOLS)); do $(call completion,bash) '$(DESTDIR)$(BASHDIR)'/$$tool; done
	$(Q)$(call completion,zsh) '$(DESTDIR)$(ZSHDIR)/_mlpd'

uninstall:
	rm -f $(foreach tool,$(notdir $(TOOLS)),'$(DESTDIR)$(BINDIR)/$(tool)' '$(DESTDIR)$(BASHDIR)/$(tool)')
	rm -f '$(DESTDIR)$(ZSHDIR)/_mlpd'
	rm -f $(foreach file,libmlpd.so.$(VERSION) $(SONAME) libmlpd.so libmlpd.a $(notdir $(AGENT) $(LOADER)) pkgconfig/mlpd.pc,'$(DESTDIR)$(LIBDIR)/$(file)')
	rm -f '$(DESTDIR)$(INCLUDEDIR)/mlpd.h' '$(DESTDIR)$(INCLUDEDIR)/mlpd_events.h'
	rm -f '$(DESTDIR)$(INCLUDEDIR)/mlpd_span.h' '$(DESTDIR)$(DATADIR)/mlpd/Mlpd.cs'
	rm -f $(foreach page,$(MANUALS),$(call installed_manual,$(page)))

# Not in the multiarch folder: mlpd-record puts the agent's on LD_LIBRARY_PATH, where the system's
# libraries would outrank those that a program brings along.
deb: all
	$(Q)rm -rf $(BUILD)/deb
	$(Q)$(MAKE) -s install DESTDIR='$(CURDIR)/$(BUILD)/deb/debian/mlpd' PREFIX=/usr \
		ZSHDIR=/usr/share/zsh/vendor-completions
	$(Q).ci/deb $(BUILD)/deb $(VERSION) '$(DEBDIR)'

# Needs no git, so a tarball can make itself again.
dist:
	tar -czf mlpd-$(VERSION).tar.gz --sort=name --owner=0 --group=0 --transform='s,^,mlpd-$(VERSION)/,' \
		$(patsubst %.c,--exclude=%,$(TOOL_SOURCES)) --exclude='lib/lib*' --exclude=node_modules \
		Makefile README.md .ci .clang-format .clang-tidy .gitignore bin formats lib man tests

clean:
	rm -rf .build $(TOOLS) lib/lib*
