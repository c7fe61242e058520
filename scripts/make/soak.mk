# tests/soak drives the binary with the tools of tests/integration. SOAK_SECONDS and SEED reach it as variables of
# the environment.

.PHONY: soak
soak: $(BUILD)/sqlshield
	@scripts/install-packages build test
	SQLSHIELD_BUILD=$(BUILD) PYTHONPATH=tests/integration python3 -B tests/soak/soak.py
