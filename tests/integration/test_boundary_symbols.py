"""Holds the software back end's images to what they could link against inside an enclave."""

import os
import re
import subprocess

import pytest
from support import ROOT, SOFTWARE_BUILD

# The part of the SGX SDK's trusted C library, with its threads, that trusted code may use.
TRUSTED_LIBC = set(
    """
    __stack_chk_fail _longjmp _setjmp longjmp setjmp qsort strtod snprintf vsnprintf
    isdigit isspace memchr memcmp memcpy memmove memset strcasecmp strchr strcmp strcspn strlen strncmp
    strrchr strspn strstr strtol strtoull atoi pthread_mutex_lock pthread_mutex_unlock
    acos acosh asin asinh atan atan2 atanh ceil cos cosh exp floor fmod log log10 log2 pow sin sinh sqrt tan tanh trunc
    """.split()
)
# The SDK has these too. The benchmark image takes all four from the EPC model, and its clock.
ALLOCATOR = {"calloc", "free", "malloc", "realloc"}
MODELLED = {"ocall_clock": "epc_model_clock"} | {name: f"epc_model_{name}" for name in ALLOCATOR}
OPENSSL = re.compile(r"(ASN1|BIO|CRYPTO|ERR|EVP|OBJ|OPENSSL|OSSL|PKCS5|RAND|SSL|TLS|X509)_")
TOOLCHAIN = re.compile(
    r"_GLOBAL_OFFSET_TABLE_$" + (r"|__(a|ub)san_" if os.environ.get("SQLSHIELD_SANITIZE") else "")
)


def symbols(path, *flags):
    listing = subprocess.run(
        ["nm", "--format=just-symbols", *flags, path], capture_output=True, text=True, check=True
    )
    return set(listing.stdout.split())


def declared(edl, prefix):
    return set(re.findall(rf"\b({prefix}_\w+)\(", (ROOT / "edl" / f"{edl}.edl").read_text()))


@pytest.mark.parametrize("image", ["sqlshield", "bench"])
def test_an_image_exports_its_ecalls_alone(image):
    assert symbols(SOFTWARE_BUILD / f"{image}.image.o", "--defined-only", "--extern-only") == declared(
        image, "ecall"
    )


@pytest.mark.parametrize("image", ["sqlshield", "bench"])
def test_an_image_needs_only_ocalls_openssl_and_the_trusted_libc(image):
    needed = symbols(SOFTWARE_BUILD / f"{image}.image.o", "--undefined-only")
    others = {name for name in needed if not OPENSSL.match(name) and not TOOLCHAIN.match(name)}
    assert others - TRUSTED_LIBC == {
        MODELLED[name] if image == "bench" and name in MODELLED else name
        for name in declared("host", "ocall") | ALLOCATOR
    }
