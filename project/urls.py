from allauth.account import views as account
from allauth.account.decorators import secure_admin_login
from allauth.mfa.totp.views import activate_totp
from django.contrib import admin
from django.urls import include, path
from django.views.decorators.cache import never_cache
from django.views.generic import RedirectView

from project.api import manual
from project.networks import sign_in
from project.networks.views import entrance, joining
from project.networks.views.account import revoke_token, token_list
from project.operating import views as operating

admin.autodiscover()  # Here, so that commands start without it.
admin.site.site_header = admin.site.site_title = "Stackyard administration"
admin.site.index_title = "Site"

handler500 = operating.server_error

in_network = [
    path("", include("project.networks.urls")),
    path("", include("project.jobs.urls")),
    path("", include("nodes.urls")),
    path("", include("stacks.urls")),
]

urlpatterns = [
    path("", entrance.home, name="home"),
    path("health", operating.health, name="health"),
    path("metrics", operating.metrics, name="metrics"),
    path("n/<slug:network>/", include(in_network)),
    path(sign_in.PREFIX, account.login, name="account_login"),
    path(f"{sign_in.PREFIX}<str:secret>/", entrance.by_link),
    path("sign-out/", account.logout, name="account_logout"),
    path("account/inactive/", account.account_inactive, name="account_inactive"),
    path("account/password/", account.password_change, name="account_change_password"),
    path("account/password/set/", account.password_set, name="account_set_password"),
    path("account/confirm/", account.reauthenticate, name="account_reauthenticate"),
    # allauth lets a browser keep this page, which shows the key.
    path("account/two-factor/totp/activate/", never_cache(activate_totp)),
    path("account/two-factor/", include("allauth.mfa.urls")),
    path("account/tokens/", token_list, name="account-tokens"),
    path("account/tokens/<int:pk>/revoke/", revoke_token, name="account-token-revoke"),
    path("join/<str:secret>/", joining.join, name="join"),
    # In place of the admin site's own form, which is not throttled and asks for no second factor.
    path("admin/login/", secure_admin_login(RedirectView.as_view(pattern_name="admin:index"))),
    path("admin/", admin.site.urls),
    # A signed POST cannot follow a redirect, so the endpoint answers with its slash and without.
    path("cloudformation", include("stacks.cloudformation.endpoint_urls")),
    path("cloudformation/", include("stacks.cloudformation.endpoint_urls")),
    path("api/v1/openapi.json", manual.for_tools, name="openapi"),
    path("api/v1/docs", manual.for_people, name="api-manual"),
    path("api/v1/", include("stacks.api_urls")),
]
