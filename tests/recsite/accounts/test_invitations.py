from datetime import timedelta

import pytest
from django.utils import timezone

from recsite.accounts import invitations
from recsite.accounts.models import Invitation, User

pytestmark = pytest.mark.django_db
PASSWORD = "a long test passphrase"


def join(client, link, username, password=PASSWORD):
    return client.post(link, {"username": username, "password1": password, "password2": password})


def test_the_first_link_makes_the_operator_and_signs_them_in(client):
    response = join(client, invitations.invite(), "first")
    assert response.url == "/console/"
    assert User.objects.get().is_superuser
    assert client.get("/console/").status_code == 200


def test_a_link_works_once(client):
    User.objects.create_superuser("operator")
    link = invitations.invite()
    join(client, link, "second")
    assert join(client, link, "third").status_code == 410
    assert dict(User.objects.values_list("username", "is_superuser")) == {
        "operator": True,
        "second": False,
    }


def test_links_from_earlier_starts_die_with_the_first_account(client):
    older, newer = invitations.invite(), invitations.invite()
    join(client, newer, "first")
    assert client.get(older).status_code == 410


def test_an_old_or_guessed_link_is_refused(client):
    link = invitations.invite()
    assert client.get("/console/join/guess/").status_code == 410
    Invitation.objects.update(expires=timezone.now() - timedelta(seconds=1))
    assert join(client, link, "late").status_code == 410


def test_a_weak_password_does_not_spend_the_link(client):
    link = invitations.invite()
    assert b"too common" in join(client, link, "first", "password").content
    assert join(client, link, "first").status_code == 302


def test_the_database_does_not_hold_the_link():
    token = invitations.invite().split("/")[-2]
    assert token not in str(list(Invitation.objects.values()))


@pytest.mark.parametrize(("is_operator", "status"), [(True, 200), (False, 403)])
def test_only_the_operator_invites(client, is_operator, status):
    client.force_login(User.objects.create_user("someone", is_superuser=is_operator))
    assert client.get("/console/invite/").status_code == 405
    assert client.post("/console/invite/").status_code == status
    assert Invitation.objects.count() == is_operator
