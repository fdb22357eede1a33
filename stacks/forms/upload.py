"""The ways in which files reach a draft."""

from django.http import HttpRequest

from project.documents.diagnostics import Refusal
from project.errors import Refused
from stacks.language.bundle import unpack


def uploaded_files(request: HttpRequest) -> dict[str, bytes]:
    """Single files, zips and a folder, whose paths the page's script sends beside its files."""
    uploads = {str(file.name): file.read() for file in request.FILES.getlist("files")}
    folder = request.FILES.getlist("folder")
    paths = [path.partition("/")[2] for path in request.POST.getlist("paths")]
    if len(paths) != len(folder):
        raise Refused("The folder came without its paths. Upload it as a zip.")
    uploads |= {path: file.read() for path, file in zip(paths, folder, strict=True)}
    try:
        return unpack(uploads)
    except Refusal as refusal:
        first = refusal.diagnostics[0]
        raise Refused(f"{first.position.file}: {first.message}") from None
