# tests/unit link the engine's objects. tests/boundary link the host and the images, and so cross the EDL.
# Both replace the host's OCALLs with tests/support/fake_host.c. tests/integration drive binaries.

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
BOUNDARY_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/boundary/*.c))
MAIN_OBJECT := $(BUILD)/host/src/cli/main.o
FAKE_HOST := $(BUILD)/host/tests/support/fake_host.o
FAKE_HOST_FLAGS := $(foreach call,memory_map memory_unmap clock time_zone,-Wl,--wrap=ocall_$(call))

$(BUILD)/host/tests/%.o: HOST_FLAGS += -Itests
$(BUILD)/host/tests/unit/%.o: HOST_FLAGS += -Ienclave

$(BUILD)/tests/unit/%: $(BUILD)/host/tests/unit/%.o $(FAKE_HOST) $(BUILD)/host/src/host/ocalls.o $(ENGINE_OBJECTS)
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

test:
	@scripts/install-packages build test
	@$(MAKE) $(if $(SANITIZE),,all) run-tests

run-tests: $(UNIT_TESTS) $(BOUNDARY_TESTS) $(addprefix $(BUILD)/,sqlshield sqlshield-tampering sqlite3)
	@set -e; for program in $(UNIT_TESTS) $(BOUNDARY_TESTS); do echo $$program; $$program; done
	SQLSHIELD_BUILD=$(BUILD) SQLSHIELD_SANITIZE=$(SANITIZE) $(PYTEST) -q tests/integration

lint:
	@scripts/install-packages build test lint
	@$(MAKE) BUILD=build/lint WERROR=-Werror CFLAGS='-O2' lint-objects
	@scripts/lint $(filter-out -MMD -MP -fstack-clash-protection $(HARDENING),$(subst $(BUILD),build/lint,$(HOST_FLAGS)))

.PHONY: lint-objects
lint-objects: $(filter-out $(BUILD)/host/deps/% $(BUILD)/trusted/deps/% %.image.o,$(HOST_OBJECTS) $(ENGINE_OBJECTS) \
	$(BACKEND_OBJECTS) $(foreach image,$(IMAGES),$(IMAGE_OBJECTS_$(image)))) \
	$(patsubst %.c,$(BUILD)/host/%.o,$(wildcard tests/*/*.c))
