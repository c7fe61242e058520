# make            builds bin/sqlshield and libsqlshield; never installs anything
# make SGX_MODE=SIM, make SGX_MODE=HW   the same with an SGX enclave; also before any target below
# make demo       installs what is missing, builds, and shows the product at work
# make test       installs what is missing, builds, and runs every test
# make test-rdma  the same for rdma://, on Soft-RoCE in QEMU
# make test-threads   the tests in which threads meet, under ThreadSanitizer
# make fuzz       each libFuzzer target in turn; FUZZ_TARGETS and FUZZ_SECONDS choose
# make soak       mixed work and kills against a model; SOAK_SECONDS
# make tcb        the size of the trusted code
# make lint       formatters and linters
# make install, make uninstall   honour PREFIX and DESTDIR
# make dist       the source tarball of the last commit
# make deb        a Debian package; needs no root
# make sqlcipher-peer   fetches SQLCipher and builds the program that `sqlshield bench store` runs it in
# make bench-peers      installs sqlite3, SQLCipher, PostgreSQL and Redis, and runs them beside sqlshield; QUICK=1 is short
# INSTALL describes the variables.

VERSION := 0.1.0
# The distribution's comes first, because the tests import its packages.
PYTEST ?= $(firstword $(wildcard /usr/bin/pytest) pytest)

ifeq ($(filter -j%,$(MAKEFLAGS))$(filter clean,$(MAKECMDGOALS))$(filter-out 0,$(MAKELEVEL)),)
MAKEFLAGS += -j$(shell nproc)
endif
MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY:

# Each back end, mitigation and sanitizer has a folder of its own, so their objects never mix.
override SGX_DEBUG := $(filter 1,$(SGX_DEBUG))
MITIGATION := $(MITIGATION-CVE-2020-0551)
BACKEND := $(if $(SGX_MODE),sgx,software)
VARIANT := $(if $(SGX_MODE),sgx-$(SGX_MODE)$(MITIGATION:%=-%)$(if $(SGX_DEBUG),-debug),software)
BUILD ?= build/$(VARIANT)$(if $(SANITIZE),-sanitize)
DEPS := build/deps

CFLAGS ?= $(if $(SANITIZE),-O1 -g1,-O2 -g)
WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla $(WERROR)
HARDENING := -fPIE -fstack-protector-strong -fstack-clash-protection
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
COMMON_FLAGS = -std=c11 $(HARDENING) $(SANITIZERS) -Isrc -isystem $(DEPS)/sqlite -I$(BUILD)/edl -MMD -MP
HOST_FLAGS = $(COMMON_FLAGS) -D_GNU_SOURCE -D_FORTIFY_SOURCE=2 -fcf-protection -Iinclude -iquote . -isystem $(LINENOISE_SRC) \
	-DSQLSHIELD_VERSION='"$(VERSION)"'
TRUSTED_FLAGS = $(COMMON_FLAGS) -Ienclave -fvisibility=hidden
LINK_FLAGS = -pie -Wl,-z,relro,-z,now,-z,noexecstack $(SANITIZERS) $(LDFLAGS)
LIBRARIES = -lssl -lcrypto -libverbs -lrdmacm -linih -lncursesw -ltinfo -lz -lm -pthread

# Prints one short line for a step; V=1 shows the commands.
step = @mkdir -p $(@D)$(if $(V),,; printf '  %-6s %s\n' $(1) $@)
Q := $(if $(V),,@)
COMMA := ,

.PHONY: all demo test run-tests lint clean FORCE
all: bin/sqlshield

include scripts/make/dependencies.mk

# Sources. The workloads are compiled twice: into the host for `native`, and into the benchmark image.
BACKEND_SOURCES := $(wildcard enclave/platform/backend_*.c src/host/backend_*.c)
WORKLOAD_SOURCES := $(wildcard src/bench/workload/*.c)
HOST_SOURCES := $(filter-out $(BACKEND_SOURCES) src/library/%,$(wildcard src/*/*.c $(patsubst %,src/bench/%/*.c,memory oltp output server store tpch ycsb) \
	tui/*.c tui/*/*.c tui/*/*/*.c)) \
	$(WORKLOAD_SOURCES)
ENGINE_SOURCES := $(filter-out $(BACKEND_SOURCES),$(wildcard $(addsuffix /*.c,src/common \
	$(addprefix enclave/,platform store vme kv sql policy))))

HOST_OBJECTS := $(HOST_SOURCES:%.c=$(BUILD)/host/%.o) \
	$(addprefix $(BUILD)/host/deps/,sqlite3.o speedtest1.o linenoise.o utf8.o)
ENGINE_OBJECTS := $(ENGINE_SOURCES:%.c=$(BUILD)/trusted/%.o) \
	$(patsubst %,$(BUILD)/trusted/deps/%.o,sqlite3 $(SQLITE_EXTENSIONS))
IMAGE_OBJECTS_sqlshield := $(patsubst %.c,$(BUILD)/trusted/%.o,$(wildcard $(addsuffix /*.c,$(addprefix enclave/,access session server))))
IMAGE_OBJECTS_bench := $(patsubst %.c,$(BUILD)/trusted/%.o,$(wildcard enclave/bench/*.c) $(WORKLOAD_SOURCES)) \
	$(BUILD)/trusted/deps/speedtest1.o
IMAGES := sqlshield bench
GENERATED = $(DEPS)/sqlite/sqlite3.h $(LINENOISE_READY) $(foreach side,t u,$(IMAGES:%=$(BUILD)/edl/%_$(side).h))

.SECONDEXPANSION:
include scripts/make/$(BACKEND).mk

# Rewritten only when the flags change, which then rebuilds all that was compiled with them.
remember = @mkdir -p $(@D) && (echo $(1) | cmp -s - $@ || echo $(1) >$@)
COMPILER_SETTINGS := $(CC) $(CPPFLAGS) $(CFLAGS) $(SQLITE_SRC)
$(BUILD)/host.flags: FLAGS := $(HOST_FLAGS) $(LINENOISE_SRC)
$(BUILD)/trusted.flags: FLAGS := $(TRUSTED_FLAGS)
$(BUILD)/%.flags: FORCE
	$(call remember,$(COMPILER_SETTINGS) $(FLAGS))

$(BUILD)/host/%.o: %.c $(BUILD)/host.flags | $(GENERATED)
	$(call step,CC)
	$(Q)$(CC) $(HOST_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

$(BUILD)/trusted/%.o: %.c $(BUILD)/trusted.flags | $(GENERATED)
	$(call step,CC)
	$(Q)$(CC) $(TRUSTED_FLAGS) $(WARNINGS) $(CFLAGS) -c $< -o $@

$(BUILD)/sqlshield: $(HOST_OBJECTS) $(BACKEND_OBJECTS)
	$(call step,LINK)
	$(Q)$(CC) $(LINK_FLAGS) $^ $(LIBRARIES) -o $@

# Always compared, because another back end's binary may be newer than this one's.
bin/sqlshield: $(BUILD)/sqlshield FORCE
	@cmp -s $< $@ || install -D $< $@

include scripts/make/tests.mk
include scripts/make/peers.mk
include scripts/make/library.mk
include scripts/make/ship.mk

demo:
	@scripts/install-packages build
	@$(MAKE) all
	@scripts/demo bin/sqlshield

clean:
	rm -rf bin build

-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
