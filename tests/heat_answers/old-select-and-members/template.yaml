heat_template_version: 2013-05-23
outputs:
  a:
    value: {'Fn::Select': [5, [a]]}
  b:
    value: {'Fn::Select': [k, '{"k": 1}']}
  c:
    value: {'Fn::Select': ['-1', [a, b]]}
  d:
    value: {'Fn::Select': [0, null]}
  e:
    value: {'Fn::MemberListToMap': [Name, Value, ['.member.0.Name=k', '.member.0.Value=v=w', '.member.1.Name=x']]}
  f:
    value: {'Fn::Join': [',', [1]]}
  g:
    value: {'Fn::Split': [',', null]}
  h:
    value: {'Fn::Replace': [{a: 1}, ab]}
  i:
    value: {Ref: ghost}
  j:
    value: {'Fn::GetAtt': [a, b]}
