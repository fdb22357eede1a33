import codecs

import pytest

from nodes.states.reading import read
from nodes.states.reading.secrecy import Secrecy
from project.documents.diagnostics import Refusal

FLEET = """\
{% for name in pillar.fleet %}
{{ name }}:
  cloud.present:
    - cloud_provider: {{ salt['pillar.get']('cloud:name', 'simulator') }}
    - groups: {{ ['web', name] | yaml }}
{% endfor %}
data:
  cloud:
    - volume_present
    - size: 2
    - require:
      - cloud: web*
old: cloud.absent
"""
PILLAR = {"fleet": ["web1", "web2"], "password": "hunter2: x"}


def states(text, pillar=PILLAR):
    return {each.key: each for each in read("f.sls", text.encode(), pillar)}


def faults(text, **more):
    with pytest.raises(Refusal) as refusal:
        read("f.sls", text.encode(), PILLAR, **more)
    return [(d.position.line, str(d.severity), d.message) for d in refusal.value.diagnostics]


def absent(**entries):
    return "".join(f"{key}: {{cloud.absent: [{each}]}}\n" for key, each in entries.items())


def test_every_spelling_is_read_with_the_line_as_written():
    found = states(FLEET)
    assert [(key, each.function, each.line) for key, each in found.items()] == [
        ("web1", "present", 2),
        ("web2", "present", 2),
        ("data", "volume_present", 7),
        ("old", "absent", 13),
    ]
    assert found["web2"].arguments == {"cloud_provider": "simulator", "groups": ["web", "web2"]}
    assert found["data"].require == ("web1", "web2")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    saved = codecs.encode(FLEET.replace("\n", "\r\n"), encoding)
    assert read("f.sls", saved, PILLAR) == list(states(FLEET).values())


def test_names_have_their_own_arguments_and_are_required_together_or_alone():
    found = states(
        "disks: {cloud.volume_present: [size: 1, names: [a, b: [size: 5]]]}\n"
        + absent(all="require: [disks]", one="onfail: [cloud: b]")
    )
    assert [found[key].arguments["size"] for key in ("disks:a", "disks:b")] == [1, 5]
    assert (found["all"].require, found["one"].onfail) == (("disks:a", "disks:b"), ("disks:b",))


@pytest.mark.parametrize("requisite", ["require", "onchanges", "onfail"])
def test_an_in_form_points_the_other_way(requisite):
    found = states(absent(a=f"{requisite}_in: [id: b]", b=""))
    assert (getattr(found["a"], requisite), getattr(found["b"], requisite)) == ((), ("a",))


def test_order_makes_tiers_and_a_requisite_outranks_it():
    found = states(
        absent(z="order: last", y="order: -1", m="", b="order: 2, require: [k]", k="order: last")
        + absent(a="order: first")
    )
    after = {key: "".join(each.after) for key, each in found.items()}
    assert after == {"a": "", "b": "a", "k": "a", "m": "bk", "y": "m", "z": "y"}


def test_guards():
    found = states(absent(a="onlyif: test -e x, unless: false, guard_node: db", b="unless: [x, y]"))
    assert (found["a"].onlyif, found["a"].unless, found["a"].guard_node) == (
        ["test -e x"],
        False,
        "db",
    )
    assert (found["b"].onlyif, found["b"].unless) == (None, ["x", "y"])


def test_a_profile_may_stand_alone():
    assert states("web:\n  cloud.profile:\n    small")["web"].arguments == {"profile": "small"}


def test_all_faults_come_once_in_one_pass_at_their_lines():
    text = FLEET.replace("- groups", "- requires").replace("size: 2", "sise: 2")
    found = faults(text + "nginx: pkg.installed\n" + absent(x="require: [nginx, dta]"))
    assert [each[:2] for each in found] == [
        (5, "error"), (10, "error"), (14, "unsupported"), (15, "error"),
    ]  # fmt: skip
    hints = [message.partition("Did you mean ")[2] for *_, message in found]
    assert hints == ['"require"?', '"size"?', "", '"data"?']


@pytest.mark.parametrize(
    ("text", "line", "severity", "words"),
    [
        ("include: [base]", 1, "unsupported", "stands alone"),
        ("extend: {a: {}}", 1, "unsupported", "stands alone"),
        ("#!py\ndef run(): pass", 1, "unsupported", "renderers"),
        ("\n{% from 'map.jinja' import x %}", 2, "unsupported", "stands alone"),
        ("a: cloud.presnt", 1, "unsupported", 'mean "cloud.present"'),
        (absent(a="watch: [b]"), 1, "unsupported", '"watch"'),
        (absent(a="require: [pkg: b]"), 1, "unsupported", '"pkg"'),
        (absent(a="unless: [fun: x]"), 1, "unsupported", "Salt's functions"),
        ("{{ 1 | yml }}", 1, "unsupported", 'mean "yaml"'),
        ("a: cloud.present", 1, "error", 'needs "provider"'),
        ("a:\n  cloud.absent:\n    name: b", 2, "error", "takes a list"),
        ("a: {cloud.absent: [], cloud.volume_absent: []}", 1, "error", "id of its own"),
        ("\n", 1, "error", "empty"),
        ("- a", 1, "error", "maps ids"),
        (absent(a="order: soon"), 1, "error", '"first"'),
        (absent(a="name: 1.10"), 1, "error", "quotes"),
        ("no: cloud.absent", 1, "error", "as false"),
        ("1.10: cloud.absent", 1, "error", "as 1.1."),
        (absent(a="names: [7, '011', 010]"), 1, "error", "as 8"),
        (absent(a="guard_node: 011"), 1, "error", "011 as 9"),
        ("a: {cloud.volume_attached: [server_name: 010]}", 1, "error", "010 as 8"),
        ("a: {cloud.volume_present: [size: 010]}", 1, "error", "010 as 8"),
        ("a: {cloud.volume_present: [tags: {release: 1.10}]}", 1, "error", "1.10 as 1.1"),
        ("a: {cloud.volume_present: [tags: {010: a}]}", 1, "error", "a name as 8"),
        ("a: {cloud.volume_present: [tags: {on: a}]}", 1, "error", "a name as true"),
        (
            "a: {cloud.present: [minion: {m: &x 010}, provider: p, flavor: *x]}",
            1,
            "error",
            "010 as 8",
        ),
        ("a: {cloud.volume_present: [size: &a 010]}", 1, "error", "010 as 8"),
        ("a: {cloud.volume_present: [tags: {build: 3_000}]}", 1, "error", "3_000 as 3000"),
        ("a: {cloud.present: [provider: p, flavor: 010]}", 1, "error", "010 as 8"),
        ("a: {cloud.present: [provider: p, size: 1_0]}", 1, "error", "1_0 as 10"),
        ("a: {cloud.present: [provider: p, tags: {at: 12:30}]}", 1, "error", "12:30 as 750"),
        ("a: {cloud.present: [provider: p, tags: {backup: no}]}", 1, "error", "no as false"),
        ("a: {cloud.present: [provider: p, tag: {on: a}]}", 1, "error", "a name as true"),
        ("a: {cloud.profile: [profile: p, groups: [a, 010]]}", 1, "error", "010 as 8"),
        ("a: {cloud.profile: [profile: p, nics: [net-id: 010]]}", 1, "error", "010 as 8"),
        (absent(a="names: [b, b]"), 1, "error", "twice"),
        (absent(a="onlyif: "), 1, "error", "A guard is"),
        (absent(a="provider: p, cloud_provider: q"), 1, "error", "Give one"),
        (absent(a="require: [a]"), 1, "error", "a → a"),
        (absent(a="require: [b]", b="onfail: [a]"), 1, "error", "a → b → a"),
        ("{# c #}\n{% for n in 'ab' %}\nx: cloud.absent\n{% endfor %}", 3, "error", "on line 3"),
        ("\n\n{{ pillar.flet }}", 3, "error", 'mean "fleet"'),
        ("\n{{ [pilar] }}", 2, "error", 'mean "pillar"'),
        ("{{ {'a': nope} | json }}", 1, "error", '"nope" is not defined'),
        ("{{ salt['cmd.run']('true') }}", 1, "error", 'only "pillar.get"'),
        ("\n{% if %}", 2, "error", "not valid Jinja"),
        ("\n{{ 1 / 0 }}", 2, "error", "division by zero"),
        ("{% if true -%}\n\n\na: b: c\n{% endif %}", 4, "error", "not valid YAML"),
    ],
)
def test_a_fault_is_named(text, line, severity, words):
    [found] = faults(text)
    assert found[:2] == (line, severity)
    assert words in found[2]


@pytest.mark.parametrize(
    "text", ["{{ pillar[pillar.password] }}", absent(a="require: [{{ pillar.password | json }}]")]
)
def test_no_secret_is_in_a_message(text):
    [(*_, message)] = faults(text, secrecy=Secrecy([PILLAR["password"]]))
    assert "******" in message
    assert "hunter2" not in message


@pytest.mark.parametrize("name", ["yaml", "json", "tojson", "yaml_encode", "yaml_dquote"])
@pytest.mark.parametrize("value", ["a: #b", "no", "007", 'it\'s "x"\n\\', "é😀\x85\x7f"])
def test_a_quoting_filter_keeps_text_as_it_is(name, value):
    text = f"a: {{cloud.volume_present: [description: {{{{ pillar.v | {name} }}}}]}}"
    assert states(text, {"v": value})["a"].arguments == {"description": value}


@pytest.mark.parametrize(
    ("template", "name"),
    [
        ("{{ 'web%02d' % 3 }}{{ '-{:>02}'.format(4) }}{{ '%s' | format(2 ** 3) }}", "web03-048"),
        ("{{ pillar.fleet | map('upper') | join('-') }}{{ '.'.join(['a', 'b']) }}", "WEB1-WEB2a.b"),
        ("{{ pillar.nope | default('d') }}{{ pillar.get('no', 'e') }}", "de"),
        ("x{{ pillar.x is defined }}", "xFalse"),
        ("{{ salt.pillar.get('fleet:1')[1:] }}", "eb2"),
        ("{% set l = [] %}{% for k, v in {'a': 1}.items() %}{% do l.append(k ~ loop.index) %}"
         "{% endfor %}{{ l | first }}", "a1"),
        ("{% set n = namespace(a=1) %}{% set n.a = n.a + 1 %}x{{ n.a }}", "x2"),
        ("{% macro m(a, b='c') %}{{ a }}{{ b }}{% endmacro %}{{ m('a', b='z') }}", "az"),
        ("{% set t | upper %}q{% endset %}{{ t }}{% filter trim %} r {% endfilter %}", "Qr"),
    ],
)  # fmt: skip
def test_everyday_jinja_works(template, name):
    assert list(states(template + ": cloud.absent")) == [name]


def doubling(step):
    return (
        "{% set n = namespace(a='x') %}{% for _ in range(99) %}"
        f"{{% set n.a = {step} %}}{{% endfor %}}{{{{ n.a }}}}"
    )


@pytest.mark.parametrize(
    "template",
    [
        "{{ 'x' * 10**9 }}",
        "{{ 9 ** 999999999 }}",
        "{{ '%999999999d' % 1 }}",
        "{{ '{:999999999}'.format(1) }}",
        "{{ 'x'.zfill(10**9) }}",
        "{{ ['x'] | map('center', 10**9) | list }}",
        "{{ 'x' | indent(width=10**9) }}",
        "{{ ('x' * 30000).replace('x', 'y' * 30000) }}",
        "{{ range(30000) | join('y' * 30000) }}",
        "{% for _ in range(99999) %}{{ 'x' * 999 }}{% endfor %}",
        "{% for _ in range(99999) %}{% for _ in range(99999) %}{% endfor %}{% endfor %}",
        "{{ ([namespace(a='x' * 999999)] * 999) | join(attribute='a') }}",
        "{{ range(30000) | select('in', [-1] * 30000) | list }}",
        absent(a=f"names: {list(range(999))}, provider: {'x' * 9999}"),
        doubling("n.a ~ n.a"),
        doubling("n.a + n.a"),
        doubling("[n.a, n.a]"),
        "{{ 1 }}" * 7000,
        "#" * 1_000_001,
        absent(a=f"names: {list(range(1001))}"),
    ],
    ids=lambda template: template[:70],
)
def test_too_much_work_is_refused(template):
    [(*_, message)] = faults(template)
    assert "limit" in message


def test_a_template_reaches_neither_python_nor_the_callers_settings():
    assert "unsafe" in faults("{{ ''.__class__ }}")[0][2]
    assert "too deeply" in faults("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}")[0][2]
    assert states("{% do pillar.fleet.append('x') %}") == {}
    assert PILLAR["fleet"] == ["web1", "web2"]


def test_numbers_that_are_read_as_written_pass_however_they_come():
    found = states(
        "a: {cloud.volume_present: &all [&one {size: &ten 10}, tags: {release: 1.1}]}\n"
        "b: {cloud.volume_present: *all}\n"
        "c: {cloud.volume_present: [<<: *one]}\n"
        "d: {cloud.volume_present: [size: *ten]}\n"
        "e: {cloud.volume_present: [size: {{ 2 * 5 }}]}\n"
        "f: {cloud.volume_present: [size: +10, iops: 3_000, tags: {10: a, '010': b}]}\n"
        "g:\n cloud.volume_present:\n - description: 'a\u2028b'\n - size: 10\n - iops: 300\n"
    )
    assert [each.arguments["size"] for each in found.values()] == [10] * 7


def test_options_that_are_not_used_as_text_may_be_spelt_in_any_way():
    assert states(
        "a: {cloud.present: [provider: p, size: 2, public: yes, tags: {b: True}, provision: no,\n"
        "  minion: {umask: 022, on: off}, nics: [{DeviceIndex: 0, AssociatePublicIpAddress: yes}]]}"
    )
