stackyard_network: 1
description: The lab
settings: {db: {port: 5432, password: 1234}, motd: !plain hello, token: !secret sesame}
keys:
  ann: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f
providers:
  simulator:
    driver: simulator
    options: {most_delay: 1, faults: [{call: create, times: 1}]}
    aliases: {image: {ami-*: debian}}
    images: {mine: {reference: img-1, description: Ours}}
    settings: {zone: a}
  cloud:
    driver: aws
    options: {access_key_id: AKIAEXAMPLE, secret_access_key: !secret sesame, region: eu-west-1}
groups:
  web: {settings: {users: [{name: a, password: b}]}}
  site: {holds: [web]}
machines:
  - {name: web1, address: 192.0.2.5, port: 22, user: ops, jump: ops@192.0.2.1, leasable: true}
nodes:
  web1: {groups: [web], settings: {x: 1}}
profiles:
  small: {provider: simulator, image: debian, size: m1.small}
  large: {extends: small, size: m1.large}
provisioning:
  bootstrap: echo hello
  sources: {project: {git: "https://git.example.org/lab.git", revision: main}}
  run_lists: {web: [setup.sh]}
