# Libraries that integration tests preload into the real binary. Other programs get them too, so no sanitizer is in them.

run-tests: $(patsubst %.c,$(BUILD)/%.so,$(wildcard tests/support/preloaded_*.c))

$(BUILD)/tests/support/preloaded_%.so: tests/support/preloaded_%.c $(BUILD)/host.flags | $(DEPS)/packages-checked
	$(call step,CC)
	$(Q)$(CC) -std=c11 -D_GNU_SOURCE -shared -fPIC $(WARNINGS) $(CFLAGS) $< -Wl,--as-needed -lcrypto -o $@
