# The SGX back ends: SGX_MODE=HW, and SGX_MODE=SIM for Intel's simulator. INSTALL describes the variables.

SGX_SDK ?= /opt/intel/sgxsdk
SGX_SSL ?= /opt/intel/sgxssl
SIGNING_KEY ?= build/development-signing-key.pem

ifeq ($(filter SIM HW,$(SGX_MODE)),)
$(error SGX_MODE is SIM or HW; leave it out for the software back end)
endif
ifneq ($(filter-out LOAD CF,$(MITIGATION)),)
$(error MITIGATION-CVE-2020-0551 is LOAD or CF)
endif
ifneq ($(SANITIZE),)
$(error The sanitizers do not run inside an enclave; use the software back end)
endif
ifeq ($(wildcard $(SGX_SDK)/buildenv.mk),)
$(error The Intel SGX SDK is not in $(SGX_SDK): set SGX_SDK, or see INSTALL)
endif
include $(SGX_SDK)/buildenv.mk

SGX_SSL_LIBRARY_PATH := $(SGX_TRUSTED_LIBRARY_PATH:$(SGX_SDK)/%=$(SGX_SSL)/%)
ifeq ($(wildcard $(SGX_SSL_LIBRARY_PATH)/libsgx_tsgxssl_crypto.a),)
$(error SGX-SSL is not in $(SGX_SSL_LIBRARY_PATH): set SGX_SSL, or see INSTALL)
endif

SIM := $(if $(filter SIM,$(SGX_MODE)),_sim)
EDGER8R := $(SGX_SDK)/bin/x64/sgx_edger8r --search-path edl --search-path $(SGX_SDK)/include
SIGN := $(SGX_SDK)/bin/x64/sgx_sign
# sgx_sign talks a great deal; its words are shown only if it fails.
quietly = $(1) >$@.log 2>&1 || { cat $@.log; exit 1; }

COMMON_FLAGS += -DSQLSHIELD_SGX -DSQLSHIELD_SGX_HARDWARE=$(if $(SIM),0,1) -DSQLSHIELD_SGX_DEBUG=$(if $(SGX_DEBUG),1,0) \
	-isystem $(SGX_SDK)/include
TRUSTED_FLAGS += -nostdinc -isystem $(SGX_SDK)/include/tlibc -isystem $(SGX_SSL)/include \
	-idirafter $(shell $(CC) -print-file-name=include) -ffunction-sections -fdata-sections $(MITIGATION_CFLAGS)
# The simulator points %fs:0 at the enclave's thread-local data but leaves %fs the host's, so that direct
# references would write over the host's own.
TRUSTED_FLAGS += -mno-tls-direct-seg-refs
# The host loads Intel's runtime when it needs it. The simulator's is found where it was built against.
LIBRARIES += $(if $(SIM),-Wl$(COMMA)--disable-new-dtags$(COMMA)-rpath$(COMMA)$(SGX_SDK)/sdk_libs)

PLATFORM_OBJECTS := $(addprefix $(BUILD)/trusted/enclave/platform/,backend_sgx.o backend_sgx_string.o)
BACKEND_OBJECTS := $(addprefix $(BUILD)/host/src/host/,backend_sgx.o backend_sgx_runtime.o) \
	$(IMAGES:%=$(BUILD)/edl/%_u.o) $(IMAGES:%=$(BUILD)/%.embedded.o)

# The glue

$(BUILD)/edl/%_t.h $(BUILD)/edl/%_t.c $(BUILD)/edl/%_u.h $(BUILD)/edl/%_u.c: %.edl edl/host.edl
	$(call step,EDL)
	$(Q)$(EDGER8R) --trusted-dir $(@D) --untrusted-dir $(@D) $<
vpath %.edl edl tests/sgx

$(BUILD)/edl/%_t.o: $(BUILD)/edl/%_t.c $(BUILD)/trusted.flags
	$(call step,CC)
	$(Q)$(CC) $(TRUSTED_FLAGS) $(CFLAGS) -c $< -o $@

$(BUILD)/edl/%_u.o: $(BUILD)/edl/%_u.c $(BUILD)/host.flags
	$(call step,CC)
	$(Q)$(CC) $(HOST_FLAGS) $(CFLAGS) -c $< -o $@

# The images

INSIDE_FUNCTIONS := memcpy memmove memset memcmp strlen strcspn
REFUSED_OCALLS := $(addprefix u_sgxssl_,ftime read write open close) \
	$(patsubst %,pthread_%_ocall,create wait_timeout wakeup)
# SGX-SSL comes first, because some builds of the SDK's crypto library hold another OpenSSL.
ENCLAVE_LINK_FLAGS = -nostdlib -nodefaultlibs -nostartfiles $(MITIGATION_LDFLAGS) \
	-L$(SGX_SSL_LIBRARY_PATH) -L$(SGX_TRUSTED_LIBRARY_PATH) -L$(SGX_SDK)/lib64 \
	-Wl,--whole-archive -lsgx_tsgxssl -Wl,--no-whole-archive -lsgx_tsgxssl_ssl -lsgx_tsgxssl_crypto \
	-Wl,--whole-archive -lsgx_trts$(SIM) -Wl,--no-whole-archive \
	-Wl,--start-group -lsgx_tstdc -lsgx_pthread -lsgx_tcxx -lsgx_tcrypto -lsgx_tservice$(SIM) -Wl,--end-group \
	-Wl,-z,relro,-z,now,-z,noexecstack,-Bstatic,-Bsymbolic,--no-undefined,-pie,-eenclave_entry,--export-dynamic \
	-Wl,--defsym,__ImageBase=0,--gc-sections,--build-id=none,--version-script=configs/enclave.lds \
	-Wl,--wrap=sgx_ocall $(REFUSED_OCALLS:%=-Wl,--defsym,%=refuse_ocall)

# Else the compiler would turn these loops back into calls of the functions that they stand in for.
$(BUILD)/trusted/enclave/platform/backend_sgx_string.o: TRUSTED_FLAGS += -fno-tree-loop-distribute-patterns

$(BUILD)/%.inside.o: $(ENGINE_OBJECTS) $$(IMAGE_OBJECTS_$$*)
	$(call step,LINK)
	$(Q)$(LD) -r $^ -o $@
	$(Q)objcopy $(foreach name,$(INSIDE_FUNCTIONS),--redefine-sym $(name)=inside_$(name)) $@

$(BUILD)/%.unsigned.so: $(BUILD)/%.inside.o $(BUILD)/edl/%_t.o $(PLATFORM_OBJECTS) configs/enclave.lds
	$(call step,LINK)
	$(Q)$(CC) $(filter %.o,$^) $(ENCLAVE_LINK_FLAGS) $(if $(SGX_DEBUG),,-Wl$(COMMA)--strip-debug) -o $@

# Signing

# The simulator cannot grow a heap, yet would ask the system for the largest. And a simulation image would load on
# hardware too, defenceless, so it gets product ids of its own and with them other sealing keys.
CONFIG_EDITS := $(if $(SGX_DEBUG),s/<DisableDebug>1/<DisableDebug>0/;) \
	$(if $(SIM),/<HeapMaxSize/d; s/HeapInit/HeapMax/g; s/<ProdID>/&10/)
$(BUILD)/%.config.xml: configs/%.config.xml scripts/make/sgx.mk
	$(call step,GEN)
	$(Q)sed '$(CONFIG_EDITS)' $< >$@

build/development-signing-key.pem:
	$(call step,KEY)
	$(Q)umask 077 && openssl genrsa -3 -out $@ 3072

# Changes when the signer does, even to a key file that is older than the images.
$(BUILD)/signer: FORCE
	$(call remember,$(SIGNING_KEY) $(SIGNATURES))

$(BUILD)/%.signing-material: $(BUILD)/%.unsigned.so $(BUILD)/%.config.xml
	$(call step,GEN)
	$(Q)$(call quietly,$(SIGN) gendata -enclave $< -config $(word 2,$^) -out $@)

.PHONY: signing-material
signing-material: $(IMAGES:%=$(BUILD)/%.signing-material)

ifeq ($(SIGNATURES),)
$(BUILD)/%.signed.so: $(BUILD)/%.unsigned.so $(BUILD)/%.config.xml $(SIGNING_KEY) $(BUILD)/signer
	$(call step,SIGN)
	$(Q)$(call quietly,$(SIGN) sign -enclave $< -config $(word 2,$^) -key $(SIGNING_KEY) -out $@)
else
$(BUILD)/%.signed.so: $(BUILD)/%.unsigned.so $(BUILD)/%.config.xml $(BUILD)/%.signing-material \
		$(SIGNATURES)/%.signature $(SIGNATURES)/public.pem $(BUILD)/signer
	$(call step,SIGN)
	$(Q)$(call quietly,$(SIGN) catsig -enclave $< -config $(word 2,$^) -unsigned $(word 3,$^) -sig $(word 4,$^) \
		-key $(word 5,$^) -out $@)
endif

$(BUILD)/%.embedded.o: $(BUILD)/%.signed.so scripts/embed-image
	$(call step,EMBED)
	$(Q)scripts/embed-image $(SIGN) $< $* $(SGX_SSL)/include/openssl/opensslv.h >$(@:.o=.s)
	$(Q)$(CC) -c $(@:.o=.s) -o $@

# Test images that seal and unseal: one source, under the signers and versions that the test asks for.

BACKEND_TEST_FILES := $(BUILD)/sealer.unsigned.so $(BUILD)/sealer
IMAGE_OBJECTS_sealer := $(BUILD)/trusted/tests/sgx/sealer_image_sgx.o
$(IMAGE_OBJECTS_sealer) $(BUILD)/host/tests/sgx/sealer_sgx.o: | $(BUILD)/edl/sealer_t.h

$(BUILD)/sealer: $(BUILD)/edl/sealer_u.o $(addprefix $(BUILD)/host/,tests/sgx/sealer_sgx.o src/host/ocalls.o \
		src/host/backend_sgx_runtime.o src/host/heap.o $(patsubst %,src/common/%.o,cursor secret status wire)) \
		$(BUILD)/host-storage.a
	$(call step,LINK)
	$(Q)$(CC) $(LINK_FLAGS) $^ $(LIBRARIES) -o $@
