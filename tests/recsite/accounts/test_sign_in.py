import pytest
from django.http import HttpResponse
from django.utils import timezone

from recsite.accounts import throttle
from recsite.accounts.models import Attempt, User

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def accounts():
    for name in ("one", "two"):
        User.objects.create_user(name, password="right")


def sign_in(client, username, password, **extra):
    form = {"username": username, "password": password}
    return client.post("/console/sign-in/", form, **extra).status_code


def use_up_attempts(client, **extra):
    for _ in range(throttle.SIGN_INS_PER_ACCOUNT):
        assert sign_in(client, "one", "wrong", **extra) == 200


@pytest.mark.parametrize("spelling", ["one", " one ", "ｏｎｅ"])
def test_guessing_is_stopped_however_the_name_is_spelled(client, spelling):
    use_up_attempts(client)
    assert sign_in(client, spelling, "right") == 429


def test_guessing_locks_out_neither_classmates_nor_the_owner_elsewhere(client):
    use_up_attempts(client)
    assert sign_in(client, "two", "right") == 302
    assert sign_in(client, "one", "right", REMOTE_ADDR="127.0.0.2") == 302


def test_the_lock_lapses(client):
    use_up_attempts(client)
    Attempt.objects.update(expires=timezone.now())
    assert sign_in(client, "one", "right") == 302
    assert not Attempt.objects.exists()


def test_behind_the_proxy_only_its_own_entry_counts(client, settings):
    settings.PUBLIC_URL = "https://localhost"
    use_up_attempts(client, HTTP_X_FORWARDED_FOR="127.0.0.7, 127.0.0.2")
    assert sign_in(client, "one", "right", HTTP_X_FORWARDED_FOR="127.0.0.8, 127.0.0.2") == 429
    assert sign_in(client, "one", "right", HTTP_X_FORWARDED_FOR="127.0.0.3") == 302
    assert "127.0" not in str(list(Attempt.objects.values()))


def test_another_address_of_one_ipv6_network_is_no_new_guesser(client, settings):
    settings.PUBLIC_URL = "https://localhost"
    use_up_attempts(client, HTTP_X_FORWARDED_FOR="2001:db8::1")
    assert sign_in(client, "one", "right", HTTP_X_FORWARDED_FOR="2001:db8::2") == 429
    assert sign_in(client, "one", "right", HTTP_X_FORWARDED_FOR="2001:db8:1::1") == 302


def test_new_visitors_are_throttled_on_a_public_site(rf, settings, monkeypatch):
    settings.PUBLIC_URL = "https://localhost"
    monkeypatch.setattr(throttle, "VISITS_PER_ADDRESS", 2)
    view = throttle.creates_visitors(lambda request: HttpResponse())
    assert [view(rf.post("/")).status_code for _ in range(3)] == [200, 200, 429]
    assert view(rf.get("/")).status_code == 200
    assert view(rf.post("/", REMOTE_ADDR="127.0.0.2")).status_code == 200


def test_changing_the_password_keeps_the_session(client):
    sign_in(client, "one", "right")
    new = "a long test passphrase"
    form = {"old_password": "right", "new_password1": new, "new_password2": new}
    client.post("/console/account/", form)
    assert User.objects.get(username="one").check_password(new)
    assert client.get("/console/").status_code == 200
