from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST


@csrf_exempt  # Only a signature counts here, never a cookie.
@never_cache
@require_POST
def query(request: HttpRequest) -> HttpResponse:
    from stacks.cloudformation.endpoint import answer  # botocore is slow to import.

    return answer(request)


urlpatterns = [path("", query, name="cloudformation")]
