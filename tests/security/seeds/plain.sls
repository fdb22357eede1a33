web:
  cloud.present:
    - names: [web1, web2]
    - provider: simulator
    - image: debian
    - size: m1.small
    - unless: test -e /srv/ready
    - order: 1
cache:
  cloud:
    - profile
    - profile: small
    - deploy: false
    - require_in:
      - cloud: data
data:
  cloud.volume_present:
    - provider: simulator
    - size: 10
    - tags: {team: lab}
data-on-web1:
  cloud.volume_attached:
    - name: data
    - server_name: web1
    - require:
      - cloud: web1
      - data
old:
  cloud.absent:
    - onlyif: [/bin/true]
    - onchanges:
      - cloud: web*
