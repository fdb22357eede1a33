"""Spoils a sound file a little, mostly so that it still parses and the reader gets far into it."""

import yaml

ODD_VALUES = r"""
[null, true, 0, -1, 1.5, .inf, .nan, 1.0e+308, 99999999999999999999999, 2020-02-30, "", " ", ".",
 "*", "-", "0", "-1", "1e999", "nan", "²", "٣", "a\0b", "a\nb", "ß😀", "../x", "a.b.c", "a,b", "${",
 "${a.b}", "{{", "%", "%index%", "(", "[", "'", "a:b", "http://[", "10.0.0.0/33", "::/0", "1 GB",
 "1e999 GB", "99999999999999999999", UNBOUNDED, SELF, HOST, [], {}, [[]], [{}], [null], [1, 2],
 [a, b, c], [a, [b]], [a, {b: c}], {a: null}, {a: []}, {a: {}}, {a: {b: c}}, {1: 2}, {null: a},
 {"": ""}, {get_param: []}, {get_param: OS::stack_id}, {get_attr: [a]}, {get_input: a},
 {Ref: AWS::NoValue}, {Ref: AWS::Region}, {Fn::GetAZs: ""}, {if: [false, a]}, !secret a,
 !!binary /w==, !!set {a}, !!int a, !!float "", !!bool a, !!timestamp a, !!map a, !!seq a,
 !!str [], !!omap [a], !!null a, !Sub [], {<<: a}, '"\ud800"',
 "{'a': '\\ud800'}", {[a]: b}, =]
"""
ODD_NODES = yaml.compose(ODD_VALUES, yaml.SafeLoader).value
ODD_TEXTS = [
    *(bytes([each]) for each in b"\0\t\r\n \"'\\#:;,=*&!?%@|<>[]{}()-.0\xff"),
    *(each.encode() for each in ("\ufeff", "\u2028", "²", "٣", "{{", "}}", "{%", "%}", "---\n")),
    *(b"[1:3]", b"[a:9]", b"[3:1:0]", b"\\ud800", b"1e999", b"9" * 5000, b"(" * 2000, b"[" * 2000),
]


def mutate(random, data, donor):
    """`donor` is another file of the sort, which lends its words and its pieces."""
    root = _tree(data) if random.random() < 0.85 else None
    if not (root and (slots := list(_slots(root)))):
        return _spoil_bytes(random, data, donor)
    own = [holder[at] for holder, at in slots]
    lent = [holder[at] for holder, at in _slots(_tree(donor) or root)] or own
    for _ in range(random.choice([0, 1, 1, 1, 2, 3])):
        holder, at = random.choice(slots)
        holder[at] = random.choice(random.choice([ODD_NODES, ODD_NODES, own, lent]))
    texts = [each for each in own if isinstance(each.value, str)]
    if texts and random.random() < 0.3:
        node, other = random.choices(texts, k=2)
        spoilt = _spoil_bytes(random, node.value.encode(), other.value.encode())
        node.value = spoilt.decode(errors="replace")
    if random.random() < 0.3:
        _reshape(random, own + lent)
    return yaml.serialize(root, Dumper=yaml.SafeDumper, encoding="utf-8")


def _tree(data):
    try:
        return yaml.compose(data, yaml.CSafeLoader)
    except yaml.YAMLError:
        return None


def _slots(root):
    """Each list that holds a node, and where."""
    waiting, seen = [root], set()
    while waiting:
        if isinstance(node := waiting.pop(), yaml.ScalarNode) or id(node) in seen:
            continue
        seen.add(id(node))
        is_map = isinstance(node, yaml.MappingNode)
        if is_map:
            node.value = [list(pair) for pair in node.value]
        for holder in node.value if is_map else [node.value]:
            waiting += holder
            yield from ((holder, at) for at in range(len(holder)))


def _reshape(random, nodes):
    """A list or a map loses an item, or gains one of another's."""
    sort = random.choice([yaml.MappingNode, yaml.SequenceNode])
    if filled := [each for each in nodes if isinstance(each, sort) and each.value]:
        items = random.choice(filled).value
        at, other = random.randrange(len(items)), random.choice(random.choice(filled).value)
        items[at : at + 1] = random.choice([[], [items[at], other]])


def _spoil_bytes(random, data, donor):
    for _ in range(random.randint(1, 3)):
        at, start = random.randint(0, len(data)), random.randint(0, len(donor))
        lent = donor[start : start + random.randint(1, 40)]
        piece = random.choice([random.choice(ODD_TEXTS), random.randbytes(1), lent, b""])
        data = data[:at] + piece + data[at + random.choice([0, 1, len(piece), 8]) :]
    return data
