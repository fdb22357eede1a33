from django.urls import include, path, re_path

from stacks.actions import NAME
from stacks.views import buttons, drafts, history, parameters, plans, stacks, translations, uploads

of_stack = [
    path("", stacks.stack, name="stack"),
    path("events/", stacks.events, name="stack-events"),
    path("drift/", stacks.drift, name="stack-drift"),
    path("outputs/", stacks.reveal, name="stack-reveal"),
    path("template/", history.template, name="stack-template"),
    path("translation/", translations.of_stack, name="stack-translation"),
    path("revisions/", history.revisions, name="stack-revisions"),
    path("revisions/diff/", history.diff, name="stack-diff"),
    path("revisions/<int:number>/return/", buttons.return_to, name="stack-return"),
    path("update/", uploads.upload, name="stack-update"),
    path("retry/", buttons.retry, name="stack-retry"),
    path("rollback/", buttons.rollback, name="stack-rollback"),
    path("delete/", buttons.delete, name="stack-delete"),
    path("scale/", buttons.scale, name="stack-scale"),
    path("cancel/", buttons.cancel, name="stack-cancel"),
    path("protect/", buttons.protect, name="stack-protect"),
    path("drift/check/", buttons.check_drift, name="stack-drift-check"),
    path("drift/schedule/", buttons.schedule_drift, name="stack-drift-schedule"),
]

# No stack's name starts with "~".
urlpatterns = [
    path("", include("stacks.cloudformation.urls")),
    path("", include("stacks.editor.urls")),
    path("", include("stacks.graph.urls")),
    path("", include("stacks.overview.urls")),
    path("stacks/", stacks.stacks, name="stacks"),
    path("stacks/~new/", uploads.upload, name="stack-new"),
    path("stacks/~drafts/<uuid:pk>/", drafts.files, name="draft"),
    path("stacks/~drafts/<uuid:pk>/parameters/", parameters.parameters, name="draft-parameters"),
    path("stacks/~plans/<uuid:pk>/", plans.plan, name="plan"),
    path("stacks/~plans/<uuid:pk>/translation/", translations.of_plan, name="plan-translation"),
    path("stacks/~plans/<uuid:pk>/again/", plans.again, name="plan-again"),
    path("stacks/~plans/<uuid:pk>/deploy/", plans.deploy, name="plan-deploy"),
    re_path(rf"^stacks/(?P<name>{NAME.pattern})/", include(of_stack)),
]
