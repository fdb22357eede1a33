heat_template_version: 2021-04-16
outputs:
  full:
    value: {make_url: {scheme: https, username: 'a b', password: 'p/@', host: h.example, port: 8443, path: /a b/c, query: {q: 'x y/z', n: 1, l: [1], z: null}, fragment: 'f g'}}
  six:
    value: {make_url: {scheme: http, host: '::1', port: '80'}}
  bracket:
    value: {make_url: {host: '[::1]', path: x}}
  only_path:
    value: {make_url: {path: a/b}}
  no_host:
    value: {make_url: {scheme: file, path: /a}}
  password:
    value: {make_url: {password: p, host: h}}
  empty:
    value: {make_url: {}}
  colon:
    value: {make_url: {scheme: 'http:'}}
  omitted:
    value: {make_url: {host: h, port: {if: [false, 80]}}}
