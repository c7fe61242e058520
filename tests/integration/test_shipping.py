"""make install, uninstall, dist and deb, of the build under test."""

import gzip
import os
import re
import shutil
import tarfile
from pathlib import Path

import pytest
from support import BUILD, ROOT, SANITIZE, SGX_MODE, make, ok, run

EXAMPLE = (ROOT / "configs/server.ini").read_text()


def files_under(folder):
    return {str(p.relative_to(folder)) for p in Path(folder).rglob("*") if p.is_symlink() or not p.is_dir()}


def is_checkout():
    return (
        (ROOT / ".git").exists()
        and shutil.which("git")
        and not run("-C", ROOT, "rev-parse", binary="git").returncode
    )


@pytest.fixture
def strict_umask():
    before = os.umask(0o077)
    yield
    os.umask(before)


@pytest.mark.usefixtures("strict_umask")
def test_uninstall_removes_what_install_made_and_nothing_else():
    stage = Path("a stage").resolve()
    prefix = stage / "opt/r&d"
    where = [f"DESTDIR={stage}", "PREFIX=/opt/r&d"]
    make("install", *where)
    assert ok(":memory:", "SELECT 6 * 7", binary=prefix / "bin/sqlshield") == "42\n"
    for path in stage.rglob("*"):
        assert path.stat().st_mode & 0o777 in (0o644, 0o755) and stage in path.resolve().parents, path
    for link in "bash-completion/completions/sqlshield", "zsh/site-functions/_sqlshield":
        assert os.access((prefix / "share" / link).resolve().with_name("candidates"), os.X_OK)
    settings = "/opt/r&d/etc/sqlshield/server.ini"
    unit = (prefix / "lib/systemd/system/sqlshield.service").read_text()
    assert re.search(rf"^ExecStart=/opt/r&d/bin/sqlshield serve \S+ --config {settings}$", unit, re.M)
    assert settings in (prefix / "share/man/man5/sqlshield.ini.5").read_text()

    (prefix / "bin/another").touch()
    make("uninstall", *where)
    assert files_under(prefix) == {"bin/another"}
    assert not list(stage.rglob("*sqlshield*"))


def test_an_edited_configuration_is_kept():
    where = [f"DESTDIR={Path.cwd()}/stage", "PREFIX=/usr"]
    make("install", *where)
    configuration = Path("stage/etc/sqlshield/server.ini")
    assert configuration.read_text() == EXAMPLE
    configuration.write_text("; mine\n")
    make("install", *where)
    assert "server.ini, which has been edited" in make("uninstall", *where)
    assert files_under("stage") == {"etc/sqlshield/server.ini"} and configuration.read_text() == "; mine\n"


@pytest.mark.skipif(not is_checkout(), reason="needs a git checkout of this user's")
def test_the_tarball_depends_on_the_commit_alone_and_has_all_that_make_needs():
    tarball = Path(make("dist", f"DISTDIR={Path.cwd()}").strip())
    assert tarball.read_bytes()[3:8] == bytes(5), "gzip's header holds a name or a time"
    committed = int(ok("-C", ROOT, "log", "-1", "--format=%ct", binary="git"))
    with tarfile.open(tarball) as archive:
        assert {(m.uid, m.uname, m.mtime, m.mode & 0o22) for m in archive} == {(0, "root", committed, 0)}
    ok("-xf", tarball, binary="tar")
    tree = "sqlshield-" + ok("--version").split()[1]
    fresh = {"MAKEFLAGS": "", "SGX_MODE": ""}
    assert "scripts/make-deb" in ok(
        "-C", tree, "--dry-run", "all", "install", "deb", binary="make", env=fresh
    )
    refused = run("-C", tree, "dist", binary="make", env=fresh)
    assert refused.returncode and b"no git checkout" in refused.stderr


@pytest.mark.skipif(
    bool(SANITIZE) or not shutil.which("dpkg-deb"), reason="packs an ordinary build, with dpkg"
)
@pytest.mark.usefixtures("strict_umask")
def test_the_debian_package():
    package = make("deb", f"DISTDIR={Path.cwd()}", "DPKG_DEB_COMPRESSOR_TYPE=none").splitlines()[-1]
    assert set(re.findall(r"^\S+ (\S+)", ok("-c", package, binary="dpkg-deb"), re.M)) == {"root/root"}
    depends = ok("-f", package, "Depends", binary="dpkg-deb")
    assert all(f"{name} (>=" in depends for name in ("libc6", "libssl3", "libinih1", "librdmacm1"))
    description = " ".join(ok("-f", package, "Description", binary="dpkg-deb").split())
    backend = re.search(r"back end: (\w+)", ok("--version"))[1]
    assert f"has the {backend} back end" in description
    assert ("no hardware enclave" in description) == (SGX_MODE != "HW")

    ok("--raw-extract", package, "tree", binary="dpkg-deb")
    os.chdir("tree")
    assert ok(":memory:", "SELECT 6 * 7", binary="usr/bin/sqlshield") == "42\n"
    assert Path("usr/bin/sqlshield").stat().st_size < (BUILD / "sqlshield").stat().st_size
    assert ok("--check", "--quiet", "DEBIAN/md5sums", binary="md5sum") == ""
    assert Path("DEBIAN/conffiles").read_text() == "/etc/sqlshield/server.ini\n"
    assert "ldconfig" in Path("DEBIAN/triggers").read_text()
    for page in (ROOT / "man").iterdir():
        assert (
            gzip.decompress(next(Path("usr/share/man").glob(f"man?/{page.name}.gz")).read_bytes())[:3]
            == b".TH"
        )
    notices = Path("usr/share/doc/sqlshield/copyright").read_text()
    assert all(text in notices for text in ("Apache", "public domain", "Noordhuis", "JIM TCL PROJECT"))
    unit = Path("lib/systemd/system/sqlshield.service").read_text()
    assert re.search(
        r"^ExecStart=/usr/bin/sqlshield serve \S+ --config /etc/sqlshield/server.ini$", unit, re.M
    )
    assert files_under("etc") == {"sqlshield/server.ini"}, "nothing enables the unit"
