SECRET = "hunter2-hunter2"
TEMPLATE = f"""\
Description: A <disk> & more
Parameters:
  Size: {{Type: Number, Default: 1}}
  Word: {{Type: String, NoEcho: true, Default: {SECRET}}}
Resources:
  Disk:
    Type: AWS::EC2::Volume
    DeletionPolicy: Delete
    Properties: {{Size: !Ref Size, AvailabilityZone: !Select [0, !GetAZs ""]}}
Outputs:
  Id: {{Value: !Ref "AWS::StackId"}}
  Size: {{Value: !Ref Size, Export: {{Name: !Sub "${{AWS::StackName}}-size"}}}}
  Word: {{Value: !Ref Word}}
"""
WAITING = """\
Resources:
  Ready:
    Type: AWS::CloudFormation::WaitCondition
    CreationPolicy: {ResourceSignal: {Count: 2}}
"""
