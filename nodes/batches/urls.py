from django.urls import path

from nodes.batches import views

urlpatterns = [
    path("batches/", views.batches, name="batches"),
    path("batches/new/", views.new, name="batch-new"),
    path("batches/<uuid:pk>/", views.batch, name="batch"),
    path("batches/<uuid:pk>/again/", views.again, name="batch-again"),
    path("batches/<uuid:pk>/output/<uuid:node>/", views.output, name="batch-output"),
    path("batches/<uuid:pk>/files/<uuid:node>/", views.file, name="batch-file"),
]
