all:
  vars: {ansible_user: admin, limits: {files: 1024}}
  hosts:
    lone.example.org:
  children:
    web:
      hosts:
        web[01:03].example.org: {workers: 4, tags: [a, b]}
    db:
      hosts:
        main:
          ansible_host: 192.0.2.7
          ansible_port: 2200
          ansible_become: false
          ansible_ssh_common_args: -J ops@gate.example.org
      vars: {password: sesame}
