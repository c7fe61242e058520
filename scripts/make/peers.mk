# Programs that the benchmarks run beside sqlshield. Neither the product nor its tests need them.

SQLCIPHER_LIBRARY ?= $(DEPS)/sqlcipher/libsqlcipher.so.1

$(DEPS)/sqlcipher/libsqlcipher.so.1:
	@rm -rf $(@D) && scripts/apt-download deb libsqlcipher1 $(@D)/apt
	@dpkg-deb -x $(@D)/apt/*.deb $(@D)/apt/tree && cp $(@D)/apt/tree/usr/lib/*/$(@F) $@ && rm -rf $(@D)/apt

# The very objects that run speedtest1 as `native`, with SQLCipher in place of SQLite.
$(BUILD)/sqlcipher-peer: $(addprefix $(BUILD)/host/,src/bench/peer/sqlcipher.o src/bench/plain_speedtest1.o \
		src/bench/timing.o src/bench/workload/speedtest1.o deps/speedtest1.o) $(SQLCIPHER_LIBRARY)
	$(call step,LINK)
	$(Q)$(CC) $(LINK_FLAGS) $^ -Wl,-rpath,$(abspath $(dir $(SQLCIPHER_LIBRARY))) -o $@

.PHONY: sqlcipher-peer
sqlcipher-peer: $(BUILD)/sqlcipher-peer
	@version=$$($< --version) && echo "SQLCipher $$version: run bin/sqlshield bench store --sqlcipher $<"
