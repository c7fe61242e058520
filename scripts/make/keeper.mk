# tests/keeper link the keeper's rules to the software back end's engine, and load the stand-in for DCAP.

UNIT_TESTS += $(patsubst %.c,$(SOFTWARE_BUILD)/%,$(wildcard tests/keeper/test_*.c))

$(BUILD)/host/tests/keeper/%.o: HOST_FLAGS += -Ienclave

$(BUILD)/tests/keeper/test_%: $(BUILD)/host/tests/keeper/test_%.o $(ENGINE_OBJECTS) $(patsubst %.c,$(BUILD)/host/%.o, \
		$(wildcard src/keeper/*.c src/link/*.c src/attest/*.c) src/channel/identity.c src/channel/key_text.c \
		src/host/ocalls.c src/host/thread.c) $(HOST_STORAGE) \
		| $(BUILD)/tests/attest/stand-in-for-libsgx_dcap_quoteverify.so.1
	$(call step,LINK)
	$(Q)$(CC) $(LINK_FLAGS) $^ -lcmocka $(LIBRARIES) -o $@
