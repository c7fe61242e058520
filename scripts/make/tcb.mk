# make tcb. The software back end's OpenSSL is the system's, so only an SGX build has a whole enclave to measure.

WHOLE_ENCLAVE := $(if $(SGX_MODE),$(BUILD)/sqlshield.unsigned.so)

.PHONY: tcb
tcb: $(ENGINE_OBJECTS) $(IMAGE_OBJECTS_sqlshield) $(WHOLE_ENCLAVE)
	@scripts/tcb $(BUILD) $(WHOLE_ENCLAVE)
