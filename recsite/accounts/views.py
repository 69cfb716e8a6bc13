from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, UserCreationForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from recsite.accounts import invitations, throttle
from recsite.accounts.access import ConsoleRequest, console_view
from recsite.accounts.models import User


class JoinForm(UserCreationForm):
    class Meta(UserCreationForm.Meta):
        model = User


_log_in = LoginView.as_view(template_name="accounts/sign_in.html")


@require_http_methods(["GET", "POST"])
def sign_in(request: HttpRequest) -> HttpResponseBase:
    if request.method == "GET":
        return _log_in(request)
    username = AuthenticationForm().fields["username"].to_python(request.POST.get("username"))
    bucket = throttle.bucket(request, f"sign in as {username}")
    if not throttle.admit(bucket, throttle.SIGN_INS_PER_ACCOUNT):
        return throttle.refuse(request)
    response = _log_in(request)
    if response.status_code == 302:
        throttle.forgive(bucket)
    return response


@require_http_methods(["GET", "POST"])
@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    if invitations.still_open(token).exists():
        form = JoinForm(request.POST or None)
        if not form.is_valid():
            return render(request, "accounts/join.html", {"form": form})
        user = form.save(commit=False)
        if invitations.accept(token, user):
            login(request, user)
            return redirect("accounts:console")
    return render(request, "accounts/join.html", status=410)


@require_safe
@console_view
def console(request: ConsoleRequest) -> HttpResponse:
    return render(request, "accounts/console.html")


@require_http_methods(["GET", "POST"])
@console_view
def account(request: ConsoleRequest) -> HttpResponse:
    form = PasswordChangeForm(request.user, request.POST or None)
    if not form.is_valid():
        return render(request, "accounts/account.html", {"form": form})
    update_session_auth_hash(request, form.save())
    messages.success(request, "Your password is changed.")
    return redirect("accounts:account")


@require_POST
@console_view
def invite(request: ConsoleRequest) -> HttpResponse:
    if not request.user.is_superuser:
        return render(request, "403.html", status=403)
    link = request.build_absolute_uri(invitations.invite())
    return render(request, "accounts/invite.html", {"link": link, "life": invitations.LIFETIME})
