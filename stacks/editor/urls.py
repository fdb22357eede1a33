from django.urls import URLPattern, URLResolver, include, path, re_path

from stacks.actions import NAME
from stacks.editor import editing, views

of_version = [
    path("", views.version, name="catalog-version"),
    path("edit/", editing.of_version, name="catalog-edit"),
    path("remove/", views.remove, name="catalog-remove"),
]
of_template: list[URLPattern | URLResolver] = [
    path("", views.template, name="catalog-template"),
    path("diff/", views.diff, name="catalog-diff"),
    path("<int:number>/", include(of_version)),
]
urlpatterns = [
    path("stacks/~drafts/<uuid:pk>/edit/", editing.of_bundle, name="editor"),
    path("stacks/~drafts/<uuid:pk>/catalog/", views.save, name="catalog-save"),
    path("catalog/", views.catalog, name="catalog"),
    re_path(rf"^catalog/(?P<name>{NAME.pattern})/", include(of_template)),
]
