"""The roots that the child's tools trust, and that we trust upstream."""

import subprocess
from pathlib import Path

import pytest

from promptwire.proxy.trust import write_bundles
from tests.support.proxies import forward
from tests.support.upstream import whole


def bundles(folder, environment, opened=()):
    variables = write_bundles(b"OURS", str(folder), environment, lambda origin: origin.host in opened)
    return {name: Path(path).read_bytes() for name, path in variables.items()}


def test_each_bundle_adds_our_authority_to_what_its_variable_meant(tmp_path, secure_upstream):
    theirs = secure_upstream.ca_file.read_bytes().strip()
    (tmp_path / "saved on windows.pem").write_bytes(theirs.replace(b"\n", b"\r\n"))
    given = dict.fromkeys(["NODE_EXTRA_CA_CERTS", "ACME_CA_BUNDLE"], str(tmp_path / "saved on windows.pem"))
    made = bundles(tmp_path, given)
    assert made["NODE_EXTRA_CA_CERTS"] == made["ACME_CA_BUNDLE"] == theirs + b"\nOURS"
    for name in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "AWS_CA_BUNDLE"):
        assert made[name].count(b"BEGIN CERTIFICATE") > 50
        assert made[name].endswith(b"OURS")


@pytest.mark.parametrize(
    ("file", "text", "variable"),
    [
        ("~/.config/pip/pip.conf", "\ufeff[global]\r\ncert = ~/company ca.pem\r\n", "PIP_CERT"),
        ("~/.pip/pip.conf", "[install]\ncert: ~/company ca.pem\n", "REQUESTS_CA_BUNDLE"),
        ("~/.aws/config", "[default]\nca_bundle = ~/company ca.pem\n", "AWS_CA_BUNDLE"),
        ("~/.condarc", "ssl_verify: '~/company ca.pem'  # IT's\n", "REQUESTS_CA_BUNDLE"),
        ("~/.npmrc", "registry=https://corp.test/npm\ncafile=${HOME}/company ca.pem\n", "npm_config_cafile"),
    ],
)
def test_a_ca_in_a_tools_settings_is_in_the_variable_that_outranks_them(project, secure_upstream, file, text, variable):
    theirs = project.write("~/company ca.pem", secure_upstream.ca_file.read_bytes()).read_bytes().strip()
    project.write(file, text)
    assert theirs in bundles(project.root, project.env, ["corp.test"])[variable]
    assert "npm_config_cafile" not in bundles(project.root, project.env)


@pytest.mark.parametrize(("file", "status"), [("~/.npmrc", 200), (".npmrc", 502)])
def test_upstream_trusts_the_users_settings_and_not_a_projects(project, secure_upstream, file, status):
    project.write(file, f"cafile={secure_upstream.ca_file}\n")
    with forward(project, intercept=["localhost"]) as proxy:
        assert proxy.post(secure_upstream.url).status == status


@pytest.mark.parametrize("opened", [[], ["localhost"]])
def test_git_keeps_the_ca_in_its_config(project, secure_upstream, opened):
    refs = b"0" * 39 + b"1\trefs/heads/main\n"
    secure_upstream.answer = lambda seen: seen.send(
        whole(refs if "refs" in seen.path else b"", content_type="text/plain")
    )
    project.write("~/.gitconfig", f"[http]\nsslCAInfo = {secure_upstream.ca_file.as_posix()}\n")
    with forward(project, intercept=opened) as proxy:
        command = ["git", "ls-remote", f"{secure_upstream.url}/repo.git"]
        done = subprocess.run(command, env=proxy.live.environment, cwd=project.root, capture_output=True, timeout=60)
    assert refs in done.stdout, done.stderr
