# tests/simulation link the software back end's trusted objects to a simulated host, in place of the real one.
SIMULATION_PROGRAMS := $(wildcard tests/simulation/test_*.c)
SIMULATION_TESTS := $(SIMULATION_PROGRAMS:%.c=$(SOFTWARE_BUILD)/%)
SIMULATION_OBJECTS := $(patsubst %.c,$(BUILD)/host/%.o,tests/support/no_keeper.c \
	$(filter-out $(SIMULATION_PROGRAMS),$(wildcard tests/simulation/*.c)))

$(BUILD)/host/tests/simulation/%.o: HOST_FLAGS += -Ienclave

$(BUILD)/tests/simulation/%: $(BUILD)/host/tests/simulation/%.o $(SIMULATION_OBJECTS) $(ENGINE_OBJECTS) \
		$(IMAGE_OBJECTS_sqlshield)
	$(call step,LINK)
	$(Q)$(CC) $(LINK_FLAGS) -Wl,--wrap=EVP_EncryptInit_ex2,--wrap=seal_to_platform,--wrap=unseal_from_platform \
		$^ -lcmocka $(LIBRARIES) -o $@
