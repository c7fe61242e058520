# libsqlshield: the client for URLs, with no enclave and no SQLite. In both forms only sqlshield_* is global.
SONAME := libsqlshield.so.0

LIBRARY_SOURCES := $(wildcard $(patsubst %,src/%/*.c,library channel link attest)) \
	$(patsubst %,src/client/%.c,answer batch client exchange kv login pipeline statement) \
	$(patsubst %,src/common/%.c,cursor ed25519 keeping payload ring settings status wire) \
	$(patsubst %,src/host/%.c,disk heap home new_file real_path record)
LIBRARY_OBJECTS := $(LIBRARY_SOURCES:%.c=$(BUILD)/library/%.o)
LIBRARY_NEEDS := -lssl -lcrypto -libverbs -lrdmacm -linih -pthread
LIBRARY_FILES := $(BUILD)/$(SONAME) $(BUILD)/libsqlshield.a

all run-tests: $(LIBRARY_FILES)
lint-objects: $(LIBRARY_OBJECTS) $(patsubst %.c,$(BUILD)/host/%.o,$(wildcard examples/*.c))

$(BUILD)/library/%.o: %.c $(BUILD)/host.flags | $(DEPS)/packages-checked
	$(call step,CC)
	$(Q)$(CC) $(HOST_FLAGS) -fPIC -fno-semantic-interposition -ffunction-sections $(WARNINGS) $(CPPFLAGS) $(CFLAGS) \
		-c $< -o $@

$(BUILD)/$(SONAME): $(LIBRARY_OBJECTS) configs/libsqlshield.map
	$(call step,LINK)
	$(Q)$(CC) -shared $(filter-out -pie,$(LINK_FLAGS)) $(LIBRARY_OBJECTS) $(LIBRARY_NEEDS) -o $@ \
		-Wl,-soname,$(SONAME),--version-script=configs/libsqlshield.map,--no-undefined,--gc-sections

$(BUILD)/libsqlshield.a: $(LIBRARY_OBJECTS)
	$(call step,AR)
	$(Q)$(LD) -r $^ -o $(@:.a=.o)
	$(Q)objcopy --wildcard --keep-global-symbol='sqlshield_*' $(@:.a=.o)
	$(Q)rm -f $@ && $(AR) rcs $@ $(@:.a=.o)

# This test stands in for src/attest itself.
$(BUILD)/tests/unit/test_channel: $(patsubst %,$(BUILD)/host/%.o,tests/unit/test_channel src/link/url src/host/heap \
		$(addprefix src/channel/,identity key_text known_servers trust) $(addprefix src/common/,cursor ed25519 status)) \
		$(HOST_STORAGE)
	$(call step,LINK)
	$(Q)$(CC) $(LINK_FLAGS) $^ -lcmocka $(LIBRARIES) -o $@
