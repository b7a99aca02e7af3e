"""Certificates and tokens from issuers other than Herald."""

import base64
import datetime
import json
import secrets
import time
from dataclasses import dataclass

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa


def rsa_key():
    return rsa.generate_private_key(65537, 2048)


def ec_key():
    return ec.generate_private_key(ec.SECP256R1())


@dataclass
class Issued:
    certificate: x509.Certificate
    key: object

    def pem(self):
        return self.certificate.public_bytes(serialization.Encoding.PEM).decode()

    def key_pem(self, traditional=False):
        """PKCS#8, or else PKCS#1 for RSA and SEC 1 for EC."""
        layout = serialization.PrivateFormat.TraditionalOpenSSL if traditional else serialization.PrivateFormat.PKCS8
        return self.key.private_bytes(serialization.Encoding.PEM, layout, serialization.NoEncryption()).decode()

    def identity(self):
        return self.key_pem() + self.pem()


def issue(common_name, issuer=None, names=(), key=None, days_left=1, authority=False):
    """With no issuer, a root authority."""
    key = key or ec_key()
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, common_name)])
    end = datetime.datetime.now(datetime.UTC) + datetime.timedelta(days=days_left)
    builder = x509.CertificateBuilder(
        issuer_name=issuer.certificate.subject if issuer else subject,
        subject_name=subject,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=end - datetime.timedelta(days=30),
        not_valid_after=end,
    ).add_extension(x509.BasicConstraints(ca=authority or not issuer, path_length=None), critical=True)
    if names:
        builder = builder.add_extension(x509.SubjectAlternativeName(map(x509.DNSName, names)), critical=False)
    return Issued(builder.sign(issuer.key if issuer else key, hashes.SHA256()), key)


def served_certificate(host, address):
    """The certificate that openssl is shown at an address."""
    result = host.run("openssl", "s_client", "-connect", address, check=False, timeout=60)
    assert "BEGIN CERTIFICATE" in result.stdout, result.stdout + result.stderr
    return x509.load_pem_x509_certificate(result.stdout.encode())


def _encode(value):
    if isinstance(value, int):
        value = value.to_bytes((value.bit_length() + 7) // 8)
    elif isinstance(value, dict):
        value = json.dumps(value).encode()
    return base64.urlsafe_b64encode(value).decode().rstrip("=")


class TokenIssuer:
    """The OAuth issuer of deploy/examples/oauth.yaml."""

    def __init__(self):
        self.key = rsa_key()

    def jwks(self):
        public = self.key.public_key().public_numbers()
        key = {"kty": "RSA", "kid": "first", "use": "sig", "alg": "RS256"}
        return json.dumps({"keys": [key | {"n": _encode(public.n), "e": _encode(public.e)}]})

    def token(self, seconds_left=3600, signed=True):
        end = int(time.time()) + seconds_left
        claims = {"iss": "https://login.example.com", "aud": "kafka", "sub": "app", "jti": secrets.token_hex(8)}
        header = {"alg": "RS256" if signed else "none", "kid": "first"}
        text = f"{_encode(header)}.{_encode(claims | {'iat': end - 3600, 'exp': end})}"
        signature = self.key.sign(text.encode(), padding.PKCS1v15(), hashes.SHA256()) if signed else b""
        return f"{text}.{_encode(signature)}"
