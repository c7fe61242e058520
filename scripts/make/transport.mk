# tests/transport link the hub and the links alone, with an echo engine in place of the enclave.

TRANSPORT_TESTS := $(BUILD)/tests/transport/transport

$(TRANSPORT_TESTS): $(patsubst %.c,$(BUILD)/host/%.o,$(wildcard tests/transport/*.c src/hub/*.c src/link/*.c) \
		src/host/heap.c src/host/thread.c $(patsubst %,src/common/%.c,cursor ring secret status))
	$(call step,LINK)
	$(Q)$(CC) $(LINK_FLAGS) $^ -lcmocka $(LIBRARIES) -o $@

$(BUILD)/tests/unit/test_server_tls: $(addprefix $(BUILD)/trusted/enclave/server/,certificate.o tls.o)

.PHONY: test-rdma
test-rdma:
	@scripts/install-packages build test rdma
	@$(MAKE) $(TRANSPORT_TESTS) $(BUILD)/sqlshield
	scripts/with-soft-roce sh -c '$(TRANSPORT_TESTS) "rdma://$$RDMA_ADDR:0"'
	scripts/with-soft-roce env SQLSHIELD_BUILD=$(BUILD) $(PYTEST) -q tests/integration/over_rdma.py
