HeatTemplateFormatVersion: '2012-12-12'
Parameters: {P: {Type: Number}}
Outputs: {O: {Value: {Ref: P}}}
