# Programs that the benchmarks run beside sqlshield. Neither the product nor its tests need them.

SQLCIPHER_LIBRARY ?= $(DEPS)/sqlcipher/libsqlcipher.so.1

$(DEPS)/sqlcipher/libsqlcipher.so.1:
	@rm -rf $(@D) && scripts/apt-download deb libsqlcipher1 $(@D)/apt
	@dpkg-deb -x $(@D)/apt/*.deb $(@D)/apt/tree && cp $(@D)/apt/tree/usr/lib/*/$(@F) $@ && rm -rf $(@D)/apt

# The very objects that run speedtest1 and TPC-H as `native`, with SQLCipher in place of SQLite.
$(BUILD)/sqlcipher-peer: $(addprefix $(BUILD)/host/,src/bench/peer/sqlcipher.o src/bench/plain_speedtest1.o \
		$(patsubst %,src/bench/%.o,baseline_file timing tpch/plain tpch/runner) src/common/status.o deps/speedtest1.o \
		$(patsubst %,src/bench/workload/%.o,speedtest1 port direct_port tpch tpch_schema tpch_queries)) $(SQLCIPHER_LIBRARY)
	$(call step,LINK)
	$(Q)$(CC) $(LINK_FLAGS) $^ -Wl,-rpath,$(abspath $(dir $(SQLCIPHER_LIBRARY))) -o $@

.PHONY: sqlcipher-peer
sqlcipher-peer: $(BUILD)/sqlcipher-peer
	@version=$$($< --version) && echo "SQLCipher $$version: give 'sqlshield bench store' or 'tpch' --sqlcipher $<"

TPCHGEN := $(DEPS)/tpchgen/bin/tpchgen-cli

$(TPCHGEN):
	@python3 -m venv $(DEPS)/tpchgen
	@$(@D)/pip install --quiet --disable-pip-version-check tpchgen-cli==4.0.0

.PHONY: bench-peers
bench-peers:
	@scripts/install-packages build postgres peers
	@$(MAKE) all $(BUILD)/sqlite3 $(BUILD)/sqlcipher-peer $(TPCHGEN)
	@PATH="$$PATH:$(abspath $(dir $(TPCHGEN)))" scripts/bench-peers $(BUILD) $(if $(QUICK),--quick)
