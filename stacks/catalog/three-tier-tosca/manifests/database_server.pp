# SQLite behind HTTP: GET /NAME gives the first message of the database NAME.
file { '/srv/data': ensure => directory }

file { '/usr/local/bin/serve':
  mode    => '0755',
  content => @(END),
    #!/usr/bin/python3
    import sqlite3, sys
    from wsgiref.simple_server import make_server

    def row(request, begin):
        name = request["PATH_INFO"].replace("/", "")
        (text,) = sqlite3.connect(f"/srv/data/{name}.db").execute("SELECT text FROM messages").fetchone()
        begin("200 OK", [("Content-Type", "text/plain; charset=utf-8")])
        return [text.encode()]

    make_server("", int(sys.argv[1]), row).serve_forever()
    | END
}

-> exec { 'start':
  command => "/sbin/start-stop-daemon --start --oknodo --background --make-pidfile --pidfile /run/serve.pid --chuid nobody --startas /usr/local/bin/serve -- ${facts['port']}",
}
