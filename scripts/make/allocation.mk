# tests/allocation link the software back end's image to the simulated host, and to a heap that runs out.

UNIT_TESTS += $(SOFTWARE_BUILD)/tests/allocation/test_image

$(BUILD)/tests/allocation/image.o: $(BUILD)/sqlshield.image.o
	$(call step,GEN)
	$(Q)objcopy --globalize-symbol=sqlite3_config \
		$(foreach name,malloc calloc realloc free ocall_key_file ocall_memory_map ocall_memory_unmap, \
		--redefine-sym $(name)=scarce_$(name)) $< $@

$(BUILD)/tests/allocation/test_image: $(BUILD)/tests/allocation/image.o $(patsubst %,$(BUILD)/host/%.o, \
		$(addprefix tests/allocation/,acts caller scarcity test_image trials) tests/support/no_keeper \
		$(addprefix tests/simulation/,disk host host_anchors host_files) src/host/heap \
		$(addprefix src/common/,cursor ed25519 payload ring secret status wire))
	$(call step,LINK)
	$(Q)$(CC) $(LINK_FLAGS) $^ -lcmocka $(LIBRARIES) -o $@
