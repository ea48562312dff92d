"""Which certificates are trusted: by the child (its usual roots and this run's CA), and by us upstream."""

import contextlib
import os
import re
import ssl
import sys
from collections.abc import Callable, Iterable, Mapping

import certifi

from promptwire.proxy.configured_roots import NPM_VARIABLE, configured_roots, npm_registries
from promptwire.proxy.origins import Origin

# Each of these replaces a client's roots, so the bundle must hold the usual ones too. Git's and Cargo's are left
# alone, since their connections are never opened.
_REPLACING = (
    "SSL_CERT_FILE",  # OpenSSL, httpx, Go, Ruby, Rust's native roots
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "AWS_CA_BUNDLE",
    "PIP_CERT",
    "HTTPLIB2_CA_CERTS",
)
_ADDING = ("NODE_EXTRA_CA_CERTS", "DENO_CERT")
# A program's own variable, such as ACME_CA_BUNDLE, outranks the common ones where the user has set it.
_PROGRAMS_OWN = re.compile(r"\w+_CA_(?:BUNDLE|CERTIFICATE)")
_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----")


def _certificates(paths: Iterable[str | None]) -> list[bytes]:
    found = []
    for path in filter(None, paths):
        with contextlib.suppress(OSError), open(path, "rb") as stream:
            found += _CERTIFICATE.findall(stream.read().replace(b"\r\n", b"\n"))
    return found


def _usual_roots(environment: Mapping[str, str]) -> list[bytes]:
    """The system's and certifi's, since clients differ in which they use, and those that OpenSSL is pointed to."""
    defaults = ssl.get_default_verify_paths()
    paths = [environment.get("SSL_CERT_FILE"), defaults.openssl_cafile, certifi.where()]
    paths += ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"]
    for folder in filter(None, environment.get("SSL_CERT_DIR", "").split(os.pathsep)):
        with contextlib.suppress(OSError):
            paths += [entry.path for entry in os.scandir(folder) if entry.is_file()]
    roots = _certificates(paths)
    if sys.platform == "win32":
        stored = [der for der, encoding, _ in ssl.enum_certificates("ROOT") if encoding == "x509_asn"]
        roots += [ssl.DER_cert_to_PEM_cert(der).strip().encode() for der in stored]
    return roots


def _variables(environment: Mapping[str, str]) -> list[str]:
    own = [name for name, path in environment.items() if _PROGRAMS_OWN.fullmatch(name) and os.path.isfile(path)]
    return list(dict.fromkeys([*_REPLACING, *_ADDING, *own]))


def write_bundles(
    authority: bytes, folder: str, environment: Mapping[str, str], opens: Callable[[Origin], bool]
) -> dict[str, str]:
    """The child's certificate variables. Each holds `authority`, and what its readers trusted without it."""
    usual, configured = _usual_roots(environment), configured_roots(environment)
    names = _variables(environment)
    # npm's own setting shuts out NODE_EXTRA_CA_CERTS. A variable would outrank every project's, so it is a last resort.
    if NPM_VARIABLE in configured and any(map(opens, npm_registries(environment))):
        names.append(NPM_VARIABLE)
    paths: dict[bytes, str] = {}
    variables = {}
    for name in names:
        roots = _certificates([environment.get(name)])
        roots = roots or [*([] if name in _ADDING else usual), *_certificates(configured.get(name, ()))]
        bundle = b"\n".join(dict.fromkeys([*roots, authority]))
        if bundle not in paths:
            paths[bundle] = os.path.join(folder, f"roots-{len(paths) + 1}.pem")
            with open(paths[bundle], "wb") as stream:
                stream.write(bundle)
        variables[name] = paths[bundle]
    return variables


def upstream_context(environment: Mapping[str, str]) -> ssl.SSLContext:
    """Trusts whatever one of the user's clients would have trusted without us."""
    if sys.platform in ("darwin", "win32"):
        import truststore  # asks the system, whose roots are in no file

        context: ssl.SSLContext = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    else:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.set_alpn_protocols(["http/1.1"])
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    named = _certificates(environment.get(name) for name in _variables(environment))
    named += _certificates(path for paths in configured_roots(environment).values() for path in paths)
    for root in dict.fromkeys([*named, *_usual_roots(environment)]):
        # One at a time, so that a damaged one costs no other.
        with contextlib.suppress(ssl.SSLError, ValueError):
            context.load_verify_locations(cadata=root.decode())
    return context
