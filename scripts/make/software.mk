# The software back end. Each image is one relocatable object whose only global symbols are its ECALLs,
# so the host reaches trusted code through the EDL alone, as it must with SGX.

# glibc's checked and table-driven variants of library calls do not exist in an enclave.
TRUSTED_FLAGS += -fcf-protection -D_GNU_SOURCE -U_FORTIFY_SOURCE -D__NO_CTYPE
ENGINE_OBJECTS += $(BUILD)/trusted/enclave/platform/backend_software.o
BACKEND_OBJECTS := $(BUILD)/host/src/host/backend_software.o $(IMAGES:%=$(BUILD)/%.image.o)

$(BUILD)/edl/%_t.h $(BUILD)/edl/%_u.h: edl/%.edl edl/host.edl scripts/edl-prototypes | $(DEPS)/packages-checked
	$(call step,GEN)
	$(Q)scripts/edl-prototypes $< edl/host.edl >$(@D)/$*_t.h
	$(Q)cp $(@D)/$*_t.h $(@D)/$*_u.h

# The benchmark image allocates and reads the clock through the EPC model, which hands each call on while it is off.
IMAGE_RENAMES_bench := $(foreach name,malloc calloc realloc free,--redefine-sym $(name)=epc_model_$(name)) \
	--redefine-sym ocall_clock=epc_model_clock

$(BUILD)/%.image.o: $(ENGINE_OBJECTS) $$(IMAGE_OBJECTS_$$*) scripts/make/software.mk
	$(call step,LINK)
	$(Q)$(LD) -r $(filter %.o,$^) -o $@
	$(Q)objcopy --wildcard --keep-global-symbol='ecall_*' $(IMAGE_RENAMES_$*) $@
