"""What only a build with an SGX enclave has: signed images, sealing, and the SDK's library."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from support import BUILD, ROOT, SGX_MODE, ok, run
from test_boundary_symbols import TRUSTED_LIBC, symbols

pytestmark = pytest.mark.skipif(not SGX_MODE, reason="needs SGX_MODE=SIM or HW")
SDK = Path(os.environ.get("SGX_SDK", ""))
SECRET = b"thirty-two bytes that are secret"


def tool(*arguments):
    return subprocess.run(arguments, capture_output=True, check=True).stdout


def signed_fields(image):
    tool(SDK / "bin/x64/sgx_sign", "dump", "-enclave", image, "-dumpfile", "dump.txt")
    return {
        name: int(value, 16)
        for name, value in re.findall(r"css\.body\.(\S+): (0x\w+)", Path("dump.txt").read_text())
    }


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    paths = [tmp_path_factory.mktemp("keys") / "key.pem" for _ in range(2)]
    for path in paths:
        tool("openssl", "genrsa", "-3", "-out", path, "3072")
    return paths


def sealer(key, version=2, product=1):
    """An image whose MRENCLAVE differs with its version, as an upgrade's would."""
    name = f"{key.parent.name}-{version}-{product}"
    Path("config.xml").write_text(
        f"<EnclaveConfiguration><ProdID>{product}</ProdID><ISVSVN>{version}</ISVSVN>"
        f"<HeapMaxSize>{version << 20}</HeapMaxSize><TCSNum>1</TCSNum></EnclaveConfiguration>"
    )
    image = BUILD / "sealer.unsigned.so"
    tool(
        SDK / "bin/x64/sgx_sign",
        "sign",
        "-enclave",
        image,
        "-config",
        "config.xml",
        "-key",
        key,
        "-out",
        name,
    )
    return name


def test_only_the_same_or_a_later_version_from_the_same_signer_unseals(keys):
    def unseal(image, blob):
        done = run(image, "unseal", stdin=blob, binary=BUILD / "sealer")
        return done.returncode, done.stdout

    sealed = run(sealer(keys[0]), "seal", stdin=SECRET, binary=BUILD / "sealer").stdout
    assert SECRET not in sealed
    assert unseal(sealer(keys[0]), sealed) == (0, SECRET)
    assert unseal(sealer(keys[0], version=3), sealed) == (0, SECRET)
    assert unseal(sealer(keys[0], version=1), sealed) == (1, b"")
    assert unseal(sealer(keys[0], product=2), sealed) == (1, b"")
    assert unseal(sealer(keys[1]), sealed) == (1, b"")
    assert unseal(sealer(keys[0]), sealed[:-1] + bytes([sealed[-1] ^ 1])) == (1, b"")


def test_the_images_are_different_products_and_debug_only_if_they_say_so():
    product, bench = (signed_fields(BUILD / f"{name}.signed.so") for name in ("sqlshield", "bench"))
    debug_flag = 2
    assert (product["isv_prod_id"], bench["isv_prod_id"]) == {"HW": (1, 2), "SIM": (101, 102)}[SGX_MODE]
    forbidden = product["attribute_mask.flags"] & debug_flag and not product["attributes.flags"] & debug_flag
    assert bool(forbidden) == ("debug: off" in ok("--version"))


def test_the_running_enclave_reports_the_measurement_that_version_prints():
    measurement = re.search(r"MRENCLAVE: ([0-9a-f]{64})\n", ok("--version"))[1]
    assert f"the running enclave is MRENCLAVE {measurement}" in ok("doctor")


def test_the_sdk_has_every_function_that_the_software_build_allows():
    real = symbols(SDK / "lib64/libsgx_tstdc.a", "--defined-only") | symbols(SDK / "lib64/libsgx_pthread.a")
    assert TRUSTED_LIBC - real - symbols(SDK / "lib64/libsgx_trts.a", "--defined-only") == set()


def test_the_only_ocalls_are_the_edls_and_the_sdks_locks():
    table = re.findall(r"\(void\*\)sqlshield_(\w+),", (BUILD / "edl/sqlshield_u.c").read_text())
    others = set(table) - set(re.findall(r"ocall_\w+", (ROOT / "edl/host.edl").read_text()))
    assert len(others) == 5
    assert all(name == "sgx_oc_cpuidex" or name.startswith("sgx_thread_") for name in others)
