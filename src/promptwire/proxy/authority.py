"""The certificate authority of one run. Its key exists only in this process's memory."""

import os
import ssl
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from promptwire.proxy.origins import Origin

_PEM = serialization.Encoding.PEM


def _name(text: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, text[:64])])


def _usage(authority: bool) -> x509.KeyUsage:
    unused = ("content_commitment", "key_encipherment", "data_encipherment", "key_agreement")
    return x509.KeyUsage(
        digital_signature=True,
        key_cert_sign=authority,
        crl_sign=authority,
        **dict.fromkeys((*unused, "encipher_only", "decipher_only"), False),
    )


class Authority:
    def __init__(self, folder: str) -> None:
        self.folder = folder  # private, and there for as long as hosts are being opened
        self._key = ec.generate_private_key(ec.SECP256R1())
        # Unique, because a run inside a run has both authorities in one bundle.
        self._name = _name(f"promptwire run {os.urandom(6).hex()}")
        self._contexts: dict[str, ssl.SSLContext] = {}
        self.certificate = self._begin(self._name, self._key, True).sign(self._key, hashes.SHA256()).public_bytes(_PEM)

    def context_for(self, origin: Origin) -> ssl.SSLContext:
        """What we answer with in that host's place."""
        if origin.host not in self._contexts:
            self._contexts[origin.host] = self._make_context(origin)
        return self._contexts[origin.host]

    def _begin(self, subject: x509.Name, key: ec.EllipticCurvePrivateKey, authority: bool) -> x509.CertificateBuilder:
        """With every extension that strict verifiers, such as Python 3.13's, ask for."""
        now = datetime.now(UTC)
        return (
            x509.CertificateBuilder(self._name, subject, key.public_key(), x509.random_serial_number())
            .not_valid_before(now - timedelta(days=2))
            .not_valid_after(now + timedelta(days=365))
            .add_extension(x509.BasicConstraints(authority, 0 if authority else None), critical=True)
            .add_extension(_usage(authority), critical=True)
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
            .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()), critical=False)
        )

    def _make_context(self, origin: Origin) -> ssl.SSLContext:
        key = ec.generate_private_key(ec.SECP256R1())
        names = [x509.IPAddress(origin.ip) if origin.ip else x509.DNSName(origin.host)]
        certificate = (
            self._begin(_name(origin.host), key, False)
            .add_extension(x509.SubjectAlternativeName(names), critical=False)
            .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
            .sign(self._key, hashes.SHA256())
        )
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.set_alpn_protocols(["http/1.1"])
        # `ssl` loads keys only from files, so the host's key passes through one, under a password that does not.
        password = os.urandom(32).hex().encode()
        sealed = key.private_bytes(
            _PEM, serialization.PrivateFormat.PKCS8, serialization.BestAvailableEncryption(password)
        )
        path = os.path.join(self.folder, "host.pem")
        try:
            with open(path, "wb") as stream:
                stream.write(certificate.public_bytes(_PEM) + sealed)
            context.load_cert_chain(path, password=password)
        finally:
            os.remove(path)
        return context
