# tests/attest link src/attest alone, and load a stand-in for Intel's DCAP libraries.

UNIT_TESTS += $(patsubst %.c,$(SOFTWARE_BUILD)/%,$(wildcard tests/attest/test_*.c))

$(BUILD)/tests/attest/test_%: $(BUILD)/host/tests/attest/test_%.o $(patsubst %.c,$(BUILD)/host/%.o, \
		$(wildcard src/attest/*.c) src/host/home.c src/host/disk.c src/host/heap.c \
		$(patsubst %,src/common/%.c,cursor secret status)) \
		| $(patsubst %,$(BUILD)/tests/attest/stand-in-for-libsgx_dcap_%.so.1,ql quoteverify)
	$(call step,LINK)
	$(Q)$(CC) $(LINK_FLAGS) $^ -lcmocka $(LIBRARIES) -o $@

$(BUILD)/tests/attest/stand-in-for-%: tests/attest/stand_in_dcap.c tests/attest/stand_in_dcap.h src/attest/dcap.h
	$(call step,CC)
	$(Q)$(CC) -std=c11 -Isrc -Itests $(WARNINGS) $(CFLAGS) -fPIC -shared -Wl,-soname,$* $< -o $@
