- hosts: all
  gather_facts: false
  tasks:
    - name: Make the application's folder
      ansible.builtin.file: {path: /srv/app, state: directory, mode: "0755"}

    - name: Install a server for /srv/app/app.py
      ansible.builtin.copy:
        dest: /usr/local/bin/serve
        mode: "0755"
        content: |
          #!/usr/bin/python3
          import os, runpy
          from wsgiref.simple_server import make_server

          server = make_server("", 80, lambda *call: runpy.run_path("/srv/app/app.py")["page"](*call))
          os.setuid(65534)
          server.serve_forever()

    - name: Start it
      ansible.builtin.command: >
        start-stop-daemon --start --oknodo --background --make-pidfile --pidfile /run/serve.pid
        --startas /usr/local/bin/serve

    - name: Wait until it listens
      ansible.builtin.wait_for: {port: 80, timeout: 30}
