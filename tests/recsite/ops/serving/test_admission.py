from ipaddress import ip_network

import pytest

pytestmark = pytest.mark.django_db

FAR, NEAR = "100.200.0.1", "10.0.0.5"  # only ever named, in Django's test client


@pytest.mark.parametrize(
    ("public_url", "proxies", "peer", "refusal"),
    [
        ("", [], NEAR, None),
        ("", [], f"::ffff:{NEAR}", None),
        ("", [], FAR, "set RECSITE_PUBLIC_URL"),
        ("http://localhost", [], FAR, None),
        ("https://localhost", [], "::1", None),
        ("https://localhost", [], NEAR, None),
        ("https://localhost", [], FAR, f"add {FAR} to RECSITE_PROXIES"),
        ("https://localhost", [FAR], FAR, None),
        ("https://localhost", [FAR], NEAR, f"add {NEAR} to RECSITE_PROXIES"),
        ("https://localhost", ["10.0.0.0/24"], NEAR, None),
        ("https://localhost", ["10.0.0.0/24"], FAR, "This site is at https://localhost"),
    ],
)
def test_who_is_answered(client, settings, public_url, proxies, peer, refusal):
    settings.PUBLIC_URL, settings.PROXIES = public_url, list(map(ip_network, proxies))
    response = client.get("/console/sign-in/", REMOTE_ADDR=peer)
    assert response.status_code == (403 if refusal else 200)
    assert (refusal or "Sign in") in response.text
    assert client.get("/health", REMOTE_ADDR=peer).status_code == 200
