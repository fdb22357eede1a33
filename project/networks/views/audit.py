from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from project.networks import audit
from project.networks.access import Access
from project.networks.forms import AuditFilter
from project.networks.models import Role
from project.views.downloads import as_file
from project.views.guard import network_view
from project.views.paging import page_of


@network_view(get=Role.ADMIN)
def trail(request: HttpRequest, access: Access) -> HttpResponse:
    form = AuditFilter(request.GET)
    if not form.is_valid():
        return TemplateResponse(request, "networks/audit.html", {"form": form})
    records = audit.search(access, **form.cleaned_data)
    if request.GET.get("format") == "csv":
        return as_file(
            f"{access.network}-audit.csv", audit.as_csv(records), "text/csv; charset=utf-8"
        )
    context = {"form": form, "page": page_of(request, records)}
    return TemplateResponse(request, "networks/audit.html", context)
