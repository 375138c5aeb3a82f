"""An authority, and a certificate of it for 127.0.0.1."""

import datetime
import ipaddress

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa

_PEM = serialization.Encoding.PEM


def write_certificates(folder, name):
    """Writes NAME-ca.pem, NAME-cert.pem and NAME-key.pem."""
    authority, server = (rsa.generate_private_key(65537, 2048) for _ in range(2))
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    for file, subject, key, extension in [
        ("ca", name, authority, x509.BasicConstraints(ca=True, path_length=None)),
        ("cert", "server", server, loopback),
    ]:
        now = datetime.datetime.now(datetime.timezone.utc)
        certificate = (
            x509.CertificateBuilder()
            .subject_name(x509.Name.from_rfc4514_string(f"CN={subject}"))
            .issuer_name(x509.Name.from_rfc4514_string(f"CN={name}"))
            .public_key(key.public_key())
            .serial_number(x509.random_serial_number())
            .not_valid_before(now - datetime.timedelta(days=1))
            .not_valid_after(now + datetime.timedelta(days=1))
            .add_extension(extension, critical=False)
            .sign(authority, hashes.SHA256())
        )
        (folder / f"{name}-{file}.pem").write_bytes(certificate.public_bytes(_PEM))
    (folder / f"{name}-key.pem").write_bytes(
        server.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
