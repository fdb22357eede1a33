from project.networks.models import AuditRecord

TEMPLATE = """
heat_template_version: 2021-04-16
parameters:
  given: {type: string, hidden: true, default: unused-planted-%(n)s}
  quoted: {type: string, hidden: true, default: 'it''s planted %(n)s'}
  from_environment: {type: string, hidden: true, default: overridden-planted-%(n)s}
  folded:
    type: string
    hidden: true
    default: >
      folded
      planted %(n)s
resources:
  inner: {type: inner.yaml}
outputs:
  word: {value: {get_param: given}}
"""
INNER = """
heat_template_version: 2021-04-16
parameters:
  db_password: {type: string, default: nested-planted-%(n)s}
"""


def deploy(yard, n):
    yard.deploy(
        TEMPLATE % {"n": n},
        {"given": f"given-planted-{n}"},
        files={"inner.yaml": INNER % {"n": n}},
        environment={"parameters": {"from_environment": f"environment-planted-{n}"}},
    )


def test_no_page_shows_a_secret_value_or_default(admin, yard):
    deploy(yard, 1)
    deploy(yard, 2)
    draft = f"stacks/~drafts/{yard.stack().revision.bundle_id}/"
    pages = ["", "events/", "revisions/", "revisions/diff/?old=1&new=2"]
    pages += [f"template/?revision={n}&file={file}" for n in (1, 2) for file in range(3)]
    for page in [*(f"stacks/app/{page}" for page in pages), draft, f"{draft}parameters/?stack=app"]:
        admin.get(page)
        assert admin.response.status_code == 200, page
        assert "planted" not in admin.html, page
    admin.plan()
    assert "~plans" in admin.url
    assert "planted" not in admin.html


def test_masking_keeps_the_rest_of_the_source_on_its_lines(viewer, yard):
    deploy(yard, 1)
    page = viewer.get("stacks/app/template/")
    assert "5 quoted: {type: string, hidden: true, default: ******}" in page
    assert "14 inner: {type: inner.yaml}" in page


def test_a_faulty_line_is_quoted_without_what_may_be_secret(operator):
    text = "Parameters:\n  Word: {Type: String, NoEcho: true, Default: planted]\n"
    assert "NoEcho: true, Default: ******" in operator.upload({"a.yaml": text})
    assert "planted" not in operator.html


def test_revealing_is_audited_and_not_cached(operator, yard):
    deploy(yard, 1)
    assert "given-planted-1" in operator.post("stacks/app/outputs/")
    assert "no-store" in operator.response["Cache-Control"]
    assert AuditRecord.objects.first().action == "stack.reveal"
