heat_template_version: 2021-04-16
description: >-
  Two nodes: one serves a page with data that it fetches from the other. Needs no internet.

parameters:
  key_name:
    type: string
    label: Key pair
    description: The key pair with which you sign in to the web node over SSH.
    default: default
    constraints:
      - custom_constraint: nova.keypair
  image:
    type: string
    label: Image
    description: An image with python3 and curl.
    default: debian
    constraints:
      - custom_constraint: glance.image
  flavor:
    type: string
    label: Flavor
    description: The size of both nodes.
    default: m1.tiny
    constraints:
      - custom_constraint: nova.flavor

resources:
  web_group:
    type: OS::Neutron::SecurityGroup
    properties:
      description: SSH and HTTP from anywhere
      rules:
        - {protocol: tcp, port_range_min: 22, port_range_max: 22}
        - {protocol: tcp, port_range_min: 80, port_range_max: 80}

  # The rule names a group instead of addresses, so it holds for any web node, now or later.
  data_group:
    type: OS::Neutron::SecurityGroup
    properties:
      description: The data port, from web nodes only
      rules:
        - protocol: tcp
          port_range_min: 8000
          port_range_max: 8000
          remote_mode: remote_group_id
          remote_group_id: {get_resource: web_group}

  data_node:
    type: OS::Nova::Server
    properties:
      image: {get_param: image}
      flavor: {get_param: flavor}
      key_name: {get_param: key_name}
      security_groups: [{get_resource: data_group}]
      user_data_format: RAW
      user_data: |
        #!/bin/sh
        set -eu
        mkdir -p /srv/data
        echo "Hello from the data node $(uname -n)" >/srv/data/message

        # As a service it comes back after a restart. Without systemd, it just runs.
        command='/usr/bin/python3 -m http.server 8000 --directory /srv/data'
        if [ -d /run/systemd/system ]; then
          printf '[Service]\nExecStart=%s\nRestart=always\n[Install]\nWantedBy=multi-user.target\n' \
            "$command" >/etc/systemd/system/data.service
          systemctl enable --now --no-block data
        else
          setsid $command >/var/log/data.log 2>&1 &
        fi

  # Reading data_node's address makes this node wait for that one.
  web_node:
    type: OS::Nova::Server
    properties:
      image: {get_param: image}
      flavor: {get_param: flavor}
      key_name: {get_param: key_name}
      security_groups: [{get_resource: web_group}]
      user_data_format: RAW
      user_data:
        str_replace:
          params:
            DATA_ADDRESS: {get_attr: [data_node, first_address]}
            NOTIFY: {get_attr: [page_handle, curl_cli]}
          template: |
            #!/bin/sh
            set -eu
            signal() {
              NOTIFY -fsS --noproxy '*' --retry 5 \
                --data-binary "{\"status\": \"$1\", \"reason\": \"$2\"}"
            }
            trap 'signal FAILURE "The page did not come up. See the boot log."' EXIT

            cat >/srv/web.py <<'END'
            from html import escape
            from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
            from urllib.request import ProxyHandler, build_opener

            class Page(BaseHTTPRequestHandler):
                def do_GET(self):
                    try:
                        direct = build_opener(ProxyHandler(dict()))
                        with direct.open("http://DATA_ADDRESS:8000/message", timeout=3) as answer:
                            message = escape(answer.read().decode())
                    except OSError:
                        return self.send_error(502, "The data node does not answer")
                    self.send_response(200)
                    self.send_header("Content-Type", "text/html; charset=utf-8")
                    self.end_headers()
                    page = "<!doctype html><title>Two nodes</title><h1>It works</h1><p>" + message
                    self.wfile.write(page.encode())

            ThreadingHTTPServer(("", 80), Page).serve_forever()
            END

            # As a service it comes back after a restart. Without systemd, it just runs.
            command='/usr/bin/python3 /srv/web.py'
            if [ -d /run/systemd/system ]; then
              printf '[Service]\nExecStart=%s\nRestart=always\n[Install]\nWantedBy=multi-user.target\n' \
                "$command" >/etc/systemd/system/web.service
              systemctl enable --now --no-block web
            else
              setsid $command >/var/log/web.log 2>&1 &
            fi

            # The page answers 200 only once the data node does.
            curl -fsS --noproxy '*' --retry 120 --retry-delay 1 --retry-max-time 240 --retry-connrefused \
              http://127.0.0.1/
            trap - EXIT
            signal SUCCESS "The page answers."

  # An address and a secret token, with which the web node reports.
  page_handle:
    type: OS::Heat::WaitConditionHandle

  # The stack is complete only when the report has come, so by then the page answers.
  page_answers:
    type: OS::Heat::WaitCondition
    depends_on: web_node
    properties:
      handle: {get_resource: page_handle}
      timeout: 300

outputs:
  url:
    description: The page.
    value:
      make_url:
        scheme: http
        host: {get_attr: [web_node, first_address]}
        path: /
  data_address:
    description: The data node, which only the web node can reach.
    value: {get_attr: [data_node, first_address]}
