heat_template_version: 2021-04-16
outputs:
  a:
    value: {str_split: [',', 'a,b', -1]}
  b:
    value: {str_split: [',', 'a,b', '1']}
  c:
    value: {str_split: [',', null]}
  d:
    value: {str_split: ['', ab]}
  e:
    value: {str_split: [null, 'a  b']}
  f:
    value: {str_split: [',', '']}
  g:
    value: {str_split: [',', 5]}
  h:
    value: {str_split: [',', 'a,b', 0, extra]}
  i:
    value: {str_split: [',']}
  j:
    value: {str_split: [',', 'a,b', {if: [false, 1]}]}
