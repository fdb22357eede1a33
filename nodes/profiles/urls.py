from django.urls import include, path, re_path

from nodes.profiles import views

of_profile = [
    path("", views.profile, name="profile"),
    path("edit/", views.edit, name="profile-edit"),
    path("remove/", views.remove, name="profile-remove"),
]

urlpatterns = [
    path("profiles/", views.profiles, name="profiles"),
    # No profile's name starts with a hyphen.
    path("profiles/-/new/", views.edit, name="profile-new"),
    path("profiles/-/import/", views.preview, name="profile-import"),
    path("profiles/-/import/apply/", views.apply, name="profile-import-apply"),
    re_path(r"^profiles/(?P<name>[\w.-]+)/", include(of_profile)),
]
