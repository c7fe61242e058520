/* What a signed image exports: only what Intel's loader looks up. ECALLs go through enclave_entry. */
enclave.so {
    global: enclave_entry; g_global_data; g_global_data_sim;
    local: *;
};
