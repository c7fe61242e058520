# tests/fuzz has a target for each parser. `make fuzz` links them with libFuzzer, and `make test` with a main that
# only replays the corpus. Some run the engine on the simulated host, and the rest the whole program in a sandbox.

ALL_FUZZ_TARGETS := $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_TARGETS ?= $(ALL_FUZZ_TARGETS)
FUZZ_SECONDS ?= 600
FUZZ_REPLAYERS := $(ALL_FUZZ_TARGETS:%=$(SOFTWARE_BUILD)/tests/fuzz/%)

fuzz_programs = $(1:%=$(BUILD)/tests/fuzz/%)
fuzz_support = $(1:%=$(BUILD)/host/tests/fuzz/support/%.o)
wrap = $(1:%=-Wl,--wrap=%)
divert = $(foreach name,$(2),-Wl,--wrap=$(name),--defsym=__wrap_$(name)=$(1))

FORGING := $(call fuzz_programs,header log map)
IN_SESSIONS := $(call fuzz_programs,frames policy rings)
IN_SANDBOX := $(filter-out $(FORGING) $(IN_SESSIONS),$(call fuzz_programs,$(ALL_FUZZ_TARGETS)))

$(FORGING) $(IN_SESSIONS): $(call fuzz_support,machine) $(ENGINE_OBJECTS) $(IMAGE_OBJECTS_sqlshield) \
	$(patsubst %,$(BUILD)/host/tests/%.o,support/no_keeper $(addprefix simulation/,disk host host_anchors host_files))
$(FORGING) $(IN_SESSIONS): private DIVERSIONS += $(call wrap,ocall_file_write ocall_file_call)
$(FORGING): $(call fuzz_support,forgery forgery_uses open_seal)
$(FORGING): private DIVERSIONS += $(call wrap,sealer_init seal_page unseal_page seal_record unseal_record)
$(IN_SESSIONS): $(call fuzz_support,ward)
$(call fuzz_programs,rings): $(call fuzz_support,hauler) $(BUILD)/host/src/hub/haul.o

$(IN_SANDBOX): $(call fuzz_support,sandbox) $(filter-out $(MAIN_OBJECT),$(HOST_OBJECTS)) $(BACKEND_OBJECTS)
$(IN_SANDBOX): private DIVERSIONS += $(call divert,refuse_with_errno,socket fork system) \
	$(call divert,refuse_with_null,popen rdma_create_event_channel) \
	$(call divert,refuse_with_code,posix_spawn getaddrinfo) $(call divert,pretend_success,fsync fdatasync)
$(call fuzz_programs,keeper): private DIVERSIONS += $(call wrap,ledger_read ledger_swap has_signed)

$(patsubst %,$(BUILD)/host/%.o,$(basename $(wildcard tests/fuzz/support/*.c)) \
	$(patsubst $(BUILD)/%,%,$(FORGING) $(IN_SESSIONS))): HOST_FLAGS += -Ienclave

$(call fuzz_programs,$(ALL_FUZZ_TARGETS)): $(BUILD)/%: $(BUILD)/host/%.o $(call fuzz_support,fuzz $(if $(FUZZER),,replay))
	$(call step,LINK)
	$(Q)$(CC) $(LINK_FLAGS) $(FUZZER) $(DIVERSIONS) $(call wrap,PKCS5_PBKDF2_HMAC EVP_PBE_scrypt) $^ -lcmocka \
		$(LIBRARIES) -o $@

ifdef FUZZER
# Coverage steers toward our own code, which in SQLite's unit is the policy's part. SQLite keeps ASan alone.
GUIDED := -fsanitize=fuzzer-no-link -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
$(BUILD)/%.o: CFLAGS += $(if $(findstring /deps/,$@),-fno-sanitize=undefined,$(GUIDED))
$(BUILD)/trusted/deps/sqlite3.o: CFLAGS += $(GUIDED) -fsanitize-coverage-allowlist=$(BUILD)/policy-functions
$(BUILD)/trusted/deps/sqlite3.o: | $(BUILD)/policy-functions

$(BUILD)/policy-functions: $(wildcard enclave/policy/compiler/* enclave/sql/sqlite_guard.h)
	$(call step,GEN)
	$(Q)(echo 'src:*'; sed -nE 's/^[a-z][^(=]*[ *]([a-z_0-9]+)\(.*/fun:\1/p' $^) >$@
endif

.PHONY: fuzz run-fuzzers
fuzz:
	@scripts/install-packages build test fuzz
	@$(MAKE) SGX_MODE= SANITIZE=address,undefined BUILD=build/fuzz CC=clang FUZZER=-fsanitize=fuzzer run-fuzzers

run-fuzzers: $(call fuzz_programs,$(FUZZ_TARGETS))
	scripts/fuzz.py --seconds $(FUZZ_SECONDS) $^
