from django.contrib.auth.views import LogoutView
from django.urls import path

from recsite.accounts import views

app_name = "accounts"
urlpatterns = [
    path("", views.console, name="console"),
    path("sign-in/", views.sign_in, name="sign_in"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("join/<str:token>/", views.join, name="join"),
    path("account/", views.account, name="account"),
    path("invite/", views.invite, name="invite"),
]
