# tests/unit link the engine's objects. tests/boundary link the host and the images, and so cross the EDL.
# Both replace the host's OCALLs with tests/support/fake_host.c. tests/integration drive binaries.

# The first kind, and the check of the images' symbols, need the software back end's objects in every mode.
SOFTWARE_BUILD := $(if $(SGX_MODE),build/software,$(BUILD))
UNIT_TESTS := $(patsubst %.c,$(SOFTWARE_BUILD)/%,$(wildcard tests/unit/*.c))
# SQLite's own shell is never built with sanitizers, which find faults in it.
REFERENCE := $(if $(SGX_MODE)$(SANITIZE),build/software,$(BUILD))/sqlite3
BOUNDARY_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/boundary/*.c))
# Many tests wait for timers, so there is one process more than there are cores. A file's tests share servers.
PYTEST_JOBS ?= --numprocesses=$(shell echo $$(($$(nproc) + 1))) --dist=loadfile
MAIN_OBJECT := $(BUILD)/host/src/cli/main.o
FAKE_HOST := $(BUILD)/host/tests/support/fake_host.o
FAKE_HOST_FLAGS := $(foreach call,memory_map memory_unmap clock time_zone,-Wl,--wrap=ocall_$(call)) \
	-Wl,--wrap=sgx_thread_wait_untrusted_event_ocall,--wrap=sgx_oc_cpuidex

$(BUILD)/host/tests/%.o: HOST_FLAGS += -Itests
$(BUILD)/host/tests/unit/%.o: HOST_FLAGS += -Ienclave

# An archive, so that a program which defines a group of these OCALLs itself gets its own.
HOST_STORAGE := $(BUILD)/host-storage.a
$(HOST_STORAGE): $(patsubst %.c,$(BUILD)/host/%.o,$(wildcard src/host/ocall_*.c) tests/support/no_keeper.c $(patsubst %,src/host/%.c, \
		anchor_file bundle bundle_merge disk event_chain event_log event_values failure file_locks home key_files leftovers \
		new_file places process real_path record recovery_key))
	$(call step,AR)
	$(Q)rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/tests/unit/%: $(BUILD)/host/tests/unit/%.o $(FAKE_HOST) $(ENGINE_OBJECTS) \
		$(addprefix $(BUILD)/host/src/host/,ocalls.o processor.o sgx_support.o) \
		$(BUILD)/trusted/enclave/platform/backend_sgx_string.o $(HOST_STORAGE)
	$(call step,LINK)
	$(Q)$(CC) $(LINK_FLAGS) $(FAKE_HOST_FLAGS) $^ -lcmocka $(LIBRARIES) -o $@

$(BUILD)/tests/boundary/%: $(BUILD)/host/tests/boundary/%.o $(FAKE_HOST) $(BUILD)/host/tests/support/sql.o \
		$(filter-out $(MAIN_OBJECT),$(HOST_OBJECTS)) $(BACKEND_OBJECTS)
	$(call step,LINK)
	$(Q)$(CC) $(LINK_FLAGS) $(FAKE_HOST_FLAGS) $^ -lcmocka $(LIBRARIES) -o $@

$(BUILD)/sqlshield-tampering: $(BUILD)/host/tests/support/tampering_host.o $(FAKE_HOST) $(HOST_OBJECTS) \
		$(BACKEND_OBJECTS)
	$(call step,LINK)
	$(Q)$(CC) $(LINK_FLAGS) $(FAKE_HOST_FLAGS) $^ $(LIBRARIES) -o $@

include scripts/make/simulation.mk
include scripts/make/transport.mk
include scripts/make/attest.mk
include scripts/make/ledger.mk
include scripts/make/keeper.mk
include scripts/make/threads.mk
include scripts/make/tcb.mk
include scripts/make/fuzz.mk
include scripts/make/allocation.mk
include scripts/make/preloaded.mk
include scripts/make/soak.mk

test:
	@scripts/install-packages build test
	@$(MAKE) SGX_MODE= SANITIZE= BUILD=$(patsubst %/,%,$(dir $(REFERENCE))) $(REFERENCE)
	@$(MAKE) SGX_MODE= BUILD=$(SOFTWARE_BUILD) $(UNIT_TESTS) $(SIMULATION_TESTS) $(FUZZ_REPLAYERS) \
		$(IMAGES:%=$(SOFTWARE_BUILD)/%.image.o)
	@$(MAKE) $(if $(SANITIZE),,all) run-tests

run-tests: $(BOUNDARY_TESTS) $(TRANSPORT_TESTS) $(BACKEND_TEST_FILES) $(addprefix $(BUILD)/,sqlshield sqlshield-tampering)
	@scripts/run-programs $(SIMULATION_TESTS) $(BOUNDARY_TESTS) $(TRANSPORT_TESTS) $(UNIT_TESTS)
	SQLSHIELD_BUILD=$(BUILD) SQLSHIELD_SOFTWARE_BUILD=$(SOFTWARE_BUILD) SQLSHIELD_SANITIZE=$(SANITIZE) \
		SQLSHIELD_REFERENCE=$(REFERENCE) SGX_MODE=$(SGX_MODE) SGX_SDK=$(SGX_SDK) $(PYTEST) -q $(PYTEST_JOBS) tests/integration

lint:
	@scripts/install-packages build test lint
	@$(MAKE) BUILD=build/lint WERROR=-Werror CFLAGS='-O2' lint-objects
	@scripts/lint $(filter-out -MMD -MP -fstack-clash-protection $(HARDENING),$(subst $(BUILD),build/lint,$(HOST_FLAGS)))

.PHONY: lint-objects
lint-objects: $(filter-out $(BUILD)/host/deps/% $(BUILD)/trusted/deps/% %.image.o,$(HOST_OBJECTS) $(ENGINE_OBJECTS) \
	$(BACKEND_OBJECTS) $(foreach image,$(IMAGES),$(IMAGE_OBJECTS_$(image)))) \
	$(patsubst %.c,$(BUILD)/host/%.o,$(filter-out %_sgx.c,$(wildcard tests/*/*.c tests/*/*/*.c)))
