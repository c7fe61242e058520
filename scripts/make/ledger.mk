# tests/ledger is the keeper's ledger alone, in a program that tests/integration/ledgers.py drives.

run-tests run-threaded-tests: $(BUILD)/tests/ledger/driver

$(BUILD)/tests/ledger/driver: $(patsubst %.c,$(BUILD)/host/%.o,tests/ledger/driver.c $(wildcard src/keeper/ledger*.c) \
		$(patsubst %,src/host/%.c,disk heap home leftovers new_file real_path record) src/link/network.c src/link/url.c \
		src/common/cursor.c src/common/status.c) $(BUILD)/host/deps/sqlite3.o
	$(call step,LINK)
	$(Q)$(CC) $(LINK_FLAGS) -Wl,--wrap=fdatasync $^ $(LIBRARIES) -o $@
