# SQLite and linenoise: fetched as the distribution's source packages and compiled unmodified.

SQLITE_SRC ?= $(DEPS)/sqlite-source
LINENOISE_SRC ?= $(DEPS)/linenoise-source
SQLITE_EXTENSIONS := base64 decimal ieee754 percentile regexp series shathree uint
# GCC's object-size check misjudges SQLite's `(condition ? array : shorter_array)[index]`.
SQLITE_OPTIONS := -w -include configs/sqlite_options.h $(if $(SANITIZE),-fno-sanitize=object-size)
SQLITE_PORT := $(SQLITE_OPTIONS) -include enclave/sql/sqlite_port.h
SPEEDTEST1_PORT := -w -DNDEBUG -include src/bench/workload/speedtest1_port.h -DSPEEDTEST1_REDIRECT
LINENOISE_READY := $(DEPS)/linenoise/_unicode_mapping.c

$(DEPS)/packages-checked:
	@scripts/install-packages --check build
	@mkdir -p $(@D) && touch $@

$(DEPS)/sqlite-source/configure: | $(DEPS)/packages-checked
	@scripts/fetch-source sqlite3 $(@D)

$(DEPS)/linenoise-source/linenoise.c: | $(DEPS)/packages-checked
	@scripts/fetch-source jimtcl $(@D)

$(addprefix $(DEPS)/sqlite/,sqlite3.c sqlite3.h shell.c) &: $(SQLITE_SRC)/configure | $(DEPS)/packages-checked
	$(call step,GEN)
	$(Q)cd $(@D) && (unset MAKEFLAGS CFLAGS && $(abspath $<) --disable-tcl && make sqlite3.c shell.c) \
		>generate.log 2>&1 || { cat generate.log; exit 1; }

$(LINENOISE_READY): $(LINENOISE_SRC)/linenoise.c | $(DEPS)/packages-checked
	$(call step,GEN)
	$(Q)printf '#define JIM_UTF8 1\n#define USE_UTF8 1\n' >$(@D)/jim-config.h
	$(Q)tclsh $(LINENOISE_SRC)/parse-unidata.tcl -width $(LINENOISE_SRC)/UnicodeData.txt \
		$(LINENOISE_SRC)/EastAsianWidth.txt >$@

$(BUILD)/host/deps/linenoise.o $(BUILD)/host/deps/utf8.o: $(BUILD)/host/deps/%.o: $(LINENOISE_READY) $(BUILD)/host.flags
	$(call step,CC)
	$(Q)$(CC) $(HOST_FLAGS) -w -I$(<D) -include jim-config.h -DHAVE_UNISTD_H $(CFLAGS) -c $(LINENOISE_SRC)/$*.c -o $@

$(BUILD)/host/deps/sqlite3.o: $(DEPS)/sqlite/sqlite3.c $(BUILD)/host.flags
	$(call step,CC)
	$(Q)$(CC) $(HOST_FLAGS) $(SQLITE_OPTIONS) $(CFLAGS) -c $< -o $@

# SQLite with our guards ahead of it, and behind it the part of the policy that reads its private types.
$(BUILD)/trusted/deps/sqlite3.o: enclave/policy/compiler/all.c $(DEPS)/sqlite/sqlite3.c $(BUILD)/trusted.flags
	$(call step,CC)
	$(Q)$(CC) $(TRUSTED_FLAGS) $(SQLITE_PORT) $(CFLAGS) -c $< -o $@

$(SQLITE_EXTENSIONS:%=$(BUILD)/trusted/deps/%.o): $(BUILD)/trusted/deps/%.o: $(DEPS)/sqlite/sqlite3.h $(BUILD)/trusted.flags
	$(call step,CC)
	$(Q)$(CC) $(TRUSTED_FLAGS) $(SQLITE_PORT) -DNDEBUG $(CFLAGS) -c $(SQLITE_SRC)/ext/misc/$*.c -o $@

$(BUILD)/trusted/deps/regexp.o: SQLITE_PORT += -include enclave/sql/regexp_guard.h -DREGEXP_REDIRECT
$(BUILD)/trusted/deps/regexp.o: enclave/sql/regexp_guard.h
$(BUILD)/trusted/deps/shathree.o: SQLITE_PORT += -Dsqlite3_stmt_readonly=is_query
$(BUILD)/trusted/deps/shathree.o: scripts/make/dependencies.mk

$(BUILD)/host/deps/speedtest1.o: $(DEPS)/sqlite/sqlite3.h $(BUILD)/host.flags
	$(call step,CC)
	$(Q)$(CC) $(HOST_FLAGS) $(SQLITE_OPTIONS) $(SPEEDTEST1_PORT) $(CFLAGS) -c $(SQLITE_SRC)/test/speedtest1.c -o $@

$(BUILD)/trusted/deps/speedtest1.o: $(DEPS)/sqlite/sqlite3.h $(BUILD)/trusted.flags
	$(call step,CC)
	$(Q)$(CC) $(TRUSTED_FLAGS) $(SQLITE_PORT) $(SPEEDTEST1_PORT) $(CFLAGS) -c $(SQLITE_SRC)/test/speedtest1.c -o $@

# SQLite's own shell, which the tests compare ours with.
$(BUILD)/sqlite3: $(DEPS)/sqlite/shell.c $(BUILD)/host/deps/sqlite3.o
	$(call step,LINK)
	$(Q)$(CC) -I$(<D) -D_GNU_SOURCE $(SQLITE_OPTIONS) $(CFLAGS) $^ $(LINK_FLAGS) -lm -pthread -o $@
