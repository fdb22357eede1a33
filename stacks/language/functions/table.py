"""How each dialect spells the functions. The reference of functions is made from this table."""

from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Final, Literal

from project.documents.diagnostics import Severity
from stacks.language.compiler import Builder, Compiler
from stacks.language.dialect import Dialect
from stacks.language.expressions import Expression, Misuse, Site
from stacks.language.functions import collections, logic, references, surroundings, text
from stacks.language.functions.forms import calls, expect, keyed, listed

FIRST: Final = "2013-05-23"
NEVER: Final = "9999"


@dataclass(frozen=True, slots=True)
class Spelling:
    name: str
    build: Builder
    help: str
    aws: bool = False
    """In CloudFormation."""
    heat_cfn: bool = False
    """In templates with HeatTemplateFormatVersion."""
    since: str = ""
    """The first version of HOT that has it, if any does."""
    before: str = NEVER
    """The first version of HOT that no longer has it in this form."""
    use: Literal["values", "conditions", "both"] = "values"

    def is_in(self, dialect: Dialect) -> bool:
        if dialect.name == "hot":
            return bool(self.since) and self.since <= dialect.version < self.before
        return self.aws if dialect.aws else self.heat_cfn


def _yaql(compiler: Compiler, site: Site, raw: Any) -> Expression:
    from stacks.language.functions import queries  # yaql takes 0.2 s to import.

    return queries.build(compiler, site, raw)


_split_or_null: Final = calls(partial(text.split, passes_null=True))


def _str_split(compiler: Compiler, site: Site, raw: Any) -> Expression | None:
    if not compiler.is_call(raw):
        expect(raw, list, "its argument")
    return _split_or_null(compiler, site, raw)


def _repeat_form(raw: Any) -> None:
    keyed("for_each", "template")(raw)
    expect(raw["for_each"], dict, "for_each")


def _zipping_repeat_form(raw: Any) -> None:
    _repeat_form(raw)
    expect(raw.get("permutations", True), bool, "permutations")


def _replace_form(raw: Any) -> None:
    keyed("template", "params")(raw)
    expect(raw["params"], dict, "its params")


def _unsupported(compiler: Compiler, site: Site, raw: Any) -> Expression:
    raise Misuse("is not supported", severity=Severity.UNSUPPORTED)


def _replace(**options: bool) -> Builder:
    return calls(partial(text.replace, **options), _replace_form)


_JOIN: Final = listed("delimiter", "list")
_SPLIT: Final = listed("delimiter", "text")
_TWO: Final = listed("value", "value")
_SELECT: Final = listed("index", "list")
_aws: Final = partial(Spelling, aws=True, use="both")
_early: Final = partial(Spelling, heat_cfn=True, since=FIRST, before="2014-10-16")
_newton: Final = partial(Spelling, since="2016-10-14")
_pike: Final = partial(Spelling, since="2017-09-01")
_strict_join: Final = calls(partial(text.join, item=text.strict_item), _JOIN)

# fmt: off
SPELLINGS: Final = (
    _early("Ref", references.ref, "A parameter's value or a resource's id.", aws=True, use="both"),
    _aws("Fn::GetAtt", references.get_att, "An attribute of a resource.", heat_cfn=True),
    _aws("Fn::Sub", references.substitute, "Text with each `${Name}` filled in."),
    _aws("Fn::FindInMap", surroundings.find_in_map,
         "A value from Mappings, or the `DefaultValue`.", heat_cfn=True),
    _aws("Fn::ImportValue", calls(surroundings.import_value, scoped=True),
         "What another stack of the network exports.", use="values"),
    _early("Fn::GetAZs", calls(surroundings.zones, scoped=True), "The provider's zones.",
           aws=True, use="both"),
    _aws("Fn::Join", calls(partial(text.join, item=text.aws_item), _JOIN),
         "Joins texts, numbers and booleans."),
    _early("Fn::Join", _strict_join, "Joins texts only."),
    _aws("Fn::Split", calls(text.split_as_text, _SPLIT), "Splits text or a number."),
    _early("Fn::Split", calls(text.split, _SPLIT), "Splits text only."),
    _aws("Fn::Select", calls(collections.select, _SELECT),
         "An item of a list. An index past the end is an error."),
    _early("Fn::Select", calls(collections.select_leniently, _SELECT),
           "An item of a list, a map or their JSON. A miss gives empty text.", before="2015-10-15"),
    _aws("Fn::Base64", calls(text.encode_base64), "Encodes text."),
    _early("Fn::Base64", calls(text.keep_text), "Gives its text unchanged, as Heat does."),
    _aws("Fn::Cidr", calls(collections.cidr, listed("block", "count", "bits")),
         "The first subnets of a block."),
    _aws("Fn::Length", calls(collections.length), "The number of items in a list."),
    _aws("Fn::ToJsonString", calls(text.to_json_string), "A value as compact JSON."),
    _aws("Fn::GetStackOutput", _unsupported, "Not supported."),
    _early("Fn::Replace", calls(text.replace, listed("params", "text")),
           "Heat's: replaces keys in text.", aws=True),
    _early("Fn::MemberListToMap",
           calls(collections.members_to_map, listed("key name", "value name", "list")),
           "Heat's: a map from `.member.N.Name=value` items.", aws=True),
    _early("Fn::ResourceFacade", surroundings.facade("Metadata", "DeletionPolicy", "UpdatePolicy"),
           "Heat's: a setting of the resource that this template stands for.", aws=True),
    _aws("Fn::If", logic.choice(), "One of two values, by a condition."),
    _aws("Condition", logic.named_condition, "Another condition.", use="conditions"),
    _aws("Fn::Equals", calls(logic.equals_as_text, _TWO), "Whether two values are the same text."),
    _aws("Fn::And", logic.junction(decisive=False, then=False, least=1), "Whether all hold."),
    _aws("Fn::Or", logic.junction(decisive=True, then=True, least=1), "Whether any holds."),
    _aws("Fn::Not", logic.junction(decisive=True, then=False, least=1, more=False),
         "The opposite of a condition."),
    _aws("Fn::Contains", calls(logic.has_member, listed("list", "text")),
         "Whether a list holds a text.", use="conditions"),
    _aws("Fn::EachMemberEquals", calls(logic.members_within, listed("list", "text")),
         "Whether every item is a text.", use="conditions"),
    _aws("Fn::EachMemberIn", calls(logic.members_within, listed("list", "list")),
         "Whether every item is in the second list.", use="conditions"),
    *(_aws(name, surroundings.account_lookup, "Its rule is skipped, with a warning.",
           use="conditions") for name in ("Fn::RefAll", "Fn::ValueOf", "Fn::ValueOfAll")),

    Spelling("get_param", references.get_param, "A parameter, or a part of it.",
             since=FIRST, use="both"),
    Spelling("get_resource", references.get_resource, "A resource's id.", since=FIRST),
    Spelling("get_attr", references.get_attr(whole=False), "An attribute, or a part of it.",
             since=FIRST, before="2015-10-15"),
    Spelling("get_attr", references.get_attr(whole=True),
             "The same; with only a resource's name, all of its attributes.", since="2015-10-15"),
    Spelling("get_file", surroundings.get_file, "The text of a file of the bundle.", since=FIRST),
    Spelling("resource_facade", surroundings.facade(),
             "A setting of the resource that this template stands for.", since=FIRST),
    Spelling("list_join", _strict_join, "Joins texts.", since=FIRST, before="2015-10-15"),
    Spelling("list_join",
             calls(text.join_several, listed("delimiter", "list", more=True)),
             "Joins several lists; maps and lists in them become JSON.", since="2015-10-15"),
    Spelling("str_replace", _replace(), "Replaces keys in text.", since=FIRST, before="2015-10-15"),
    Spelling("str_replace", _replace(as_json=True), "The same; maps and lists become JSON.",
             since="2015-10-15"),
    Spelling("str_replace_strict", _replace(as_json=True, all_used=True),
             "The same, and every key must be found.", since="2017-02-24"),
    _pike("str_replace_vstrict", _replace(as_json=True, all_used=True, none_empty=True),
          "The same, and no value may be empty."),
    Spelling("str_split", _str_split,
             "Splits text, and may pick one part.", since="2015-10-15"),
    Spelling("digest", calls(text.digest), "A hash of text.", since="2015-04-30"),
    Spelling("repeat", calls(collections.repeat, _repeat_form),
             "A copy of a template for each combination of items.",
             since="2015-04-30", before="2016-10-14"),
    _newton("repeat", calls(partial(collections.repeat, over_maps=True), _repeat_form),
            "The same, also over a map's keys.", before="2017-09-01"),
    _pike("repeat",
          calls(partial(collections.repeat, over_maps=True, zips=True), _zipping_repeat_form),
          "The same; `permutations: false` takes the lists in step."),
    Spelling("map_merge", calls(collections.merge), "Merges maps; later keys win.",
             since="2016-04-08"),
    _newton("map_replace", calls(collections.replace_in_map), "Replaces a map's keys and values."),
    _newton("yaql", _yaql, "Evaluates a YAQL expression.", before="2017-09-01"),
    _pike("yaql", _yaql, "The same, also in conditions.", use="both"),
    Spelling("filter", calls(collections.without, listed("values to remove", "list")),
             "A list without some values.", since="2017-02-24"),
    _pike("make_url", calls(text.make_url, text.check_url_parts), "A URL from its parts."),
    _pike("list_concat", calls(collections.concat), "Lists, one after the other."),
    _pike("list_concat_unique", calls(collections.concat_unique), "The same, without repeats."),
    _pike("contains", calls(collections.contains, listed("value", "list")),
          "Whether a list holds a value.", use="both"),
    _newton("if", logic.choice(), "One of two values, by a condition.", before="2021-04-16"),
    Spelling("if", logic.choice(optional_else=True),
             "The same; without a second value, the item is left out.", since="2021-04-16"),
    _newton("equals", calls(logic.equals, _TWO), "Whether two values are equal.", use="conditions"),
    _newton("and", logic.junction(decisive=False, then=False), "Whether all hold.",
            use="conditions"),
    _newton("or", logic.junction(decisive=True, then=True), "Whether any holds.", use="conditions"),
    _newton("not", logic.negation, "The opposite of a condition.", use="conditions"),
)
# fmt: on


def _refused(reason: str, compiler: Compiler, site: Site, raw: Any) -> Expression:
    raise Misuse(reason)


def _too_new(since: str, compiler: Compiler, site: Site, raw: Any) -> None:
    if isinstance(raw, dict | list):
        message = f"{site.name} needs heat_template_version {since}, so here it is plain data."
        compiler.findings.add(site.place.warning(message))


@cache
def functions_of(dialect: Dialect, use: Literal["values", "conditions"]) -> dict[str, Builder]:
    functions: dict[str, Builder] = {}
    for spelling in SPELLINGS:
        name, fits = spelling.name, spelling.use in (use, "both")
        if spelling.is_in(dialect):
            if fits:
                functions[name] = spelling.build
            elif use == "conditions":
                functions[name] = partial(_refused, "cannot be used in a condition")
        elif dialect.name == "hot" and spelling.since > dialect.version and fits:
            functions.setdefault(name, partial(_too_new, spelling.since))
        elif dialect.name == "hot" and spelling.before <= dialect.version:
            reason = f"was removed from HOT in version {spelling.before}"
            functions.setdefault(name, partial(_refused, reason))
    return functions
