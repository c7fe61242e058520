<!-- The product's enclave.
     Everything here but ProdID, ISVSVN and DisableDebug is part of MRENCLAVE. -->
<EnclaveConfiguration>
  <ProdID>1</ProdID>
  <!-- Raise it with every security fix. A later version unseals what an earlier one sealed. -->
  <ISVSVN>1</ISVSVN>

  <!-- The warm store and SQLite's heap share this. Without SGX2, and in the simulator, the heap is HeapInitSize,
       all of it added at start-up. With SGX2 it grows on demand from HeapMinSize to HeapMaxSize. -->
  <HeapInitSize>0x10000000</HeapInitSize>
  <HeapMinSize>0x1000000</HeapMinSize>
  <HeapMaxSize>0x400000000</HeapMaxSize>

  <!-- For each thread: twice the STACK_BUDGET of enclave/sql/runtime.c. -->
  <StackMaxSize>0x200000</StackMaxSize>
  <StackMinSize>0x200000</StackMinSize>
  <!-- Threads that can be inside at once: a server's workers, and a few more. A smaller pool would cost one of them with SGX2. -->
  <TCSNum>12</TCSNum>
  <TCSMinPool>11</TCSMinPool>
  <TCSPolicy>1</TCSPolicy>

  <DisableDebug>1</DisableDebug>
  <!-- Asks for the page-fault details that SGX2 needs, and also loads without them. -->
  <MiscSelect>1</MiscSelect>
  <MiscMask>0xFFFFFFFE</MiscMask>
</EnclaveConfiguration>
