#!jinja|yaml
{% set size = salt['pillar.get']('db:size', 1) * 2 ** 3 %}
{% macro disk(name) %}{{ name | lower | replace('_', '-') }}-data{% endmacro %}
{% for name in pillar.get('webs', []) + ['c'] if name is string %}
{{ disk(name) }}:
  cloud.volume_present:
    - size: {{ size // loop.index | int }}
    - description: {{ '%s of %d' | format(name, range(3) | length) | tojson }}
    - tags: {{ {'names': pillar.webs[:2] | sort | join('+')} | yaml }}
{% endfor %}
