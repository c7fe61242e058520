# make test-threads: the tests in which threads meet, under ThreadSanitizer. The first race ends a program.

THREADED_PROGRAMS := $(TRANSPORT_TESTS) $(addprefix $(BUILD)/tests/,simulation/test_held_threads \
	simulation/test_group_commit boundary/test_hostile_host boundary/test_hostile_board)
THREADED_SCRIPTS := $(patsubst %,tests/integration/test_server_%.py,concurrency limits upkeep bank) \
	$(patsubst %,tests/integration/test_%.py,keeper_outages tui_query tui_views ledger kv_protocol)

.PHONY: test-threads run-threaded-tests
test-threads:
	@scripts/install-packages build test
	@$(MAKE) SGX_MODE= SANITIZE=thread BUILD=build/software-threads run-threaded-tests

run-threaded-tests: export TSAN_OPTIONS := halt_on_error=1 second_deadlock_stack=1
run-threaded-tests: $(THREADED_PROGRAMS) $(BUILD)/sqlshield
	@scripts/run-programs $(THREADED_PROGRAMS)
	SQLSHIELD_BUILD=$(BUILD) SQLSHIELD_SANITIZE=$(SANITIZE) $(PYTEST) -q $(PYTEST_JOBS) $(THREADED_SCRIPTS)
