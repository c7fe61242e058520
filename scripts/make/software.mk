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

$(BUILD)/%.image.o: $(ENGINE_OBJECTS) $$(IMAGE_OBJECTS_$$*)
	$(call step,LINK)
	$(Q)$(LD) -r $^ -o $@
	$(Q)objcopy --wildcard --keep-global-symbol='ecall_*' $@
