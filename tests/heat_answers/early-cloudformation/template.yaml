HeatTemplateFormatVersion: '2012-12-12'
Parameters:
  N: {Type: Number, Default: '5', MinValue: '1'}
  L: {Type: CommaDelimitedList, Default: 'a, b'}
  B: {Type: Boolean, Default: 'yes'}
Mappings: {M: {a: {b: [1]}}}
Resources:
  V: {Type: OS::Heat::Value, Properties: {value: {Ref: N}}}
Outputs:
  N: {Value: {'Fn::GetAtt': [V, value]}}
  L: {Value: {Ref: L}}
  B: {Value: {Ref: B}}
  M: {Value: {'Fn::FindInMap': [M, a, b]}}
  Miss: {Value: {'Fn::FindInMap': [M, a, c]}}
  Plain: {Value: {'Fn::Base64': text}}
  Data: {Value: {'Fn::Sub': text}}
