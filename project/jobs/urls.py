from django.urls import path

from project.jobs import views

urlpatterns = [
    path("jobs/", views.jobs, name="jobs"),
    path("jobs/<uuid:pk>/", views.job, name="job"),
    path("jobs/<uuid:pk>/log/", views.log, name="job-log"),
    path("jobs/<uuid:pk>/cancel/", views.cancel, name="job-cancel"),
    path("workers/", views.workers, name="workers"),
]
