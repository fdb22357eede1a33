from django.urls import path

from stacks.cloudformation import views

urlpatterns = [
    path("access-keys/", views.access_keys, name="access-keys"),
    path("access-keys/new/", views.new_key, name="access-key-new"),
    path("access-keys/<slug:pk>/revoke/", views.revoke_key, name="access-key-revoke"),
]
