"""What the stored home is filled with."""

PASSWORD = "a long pass phrase"
SECRET = "correct-horse-battery"

HEAT = """
heat_template_version: 2021-04-16
parameters:
  password: {type: string, hidden: true}
  size: {type: number, default: 1}
resources:
  key: {type: OS::Nova::KeyPair, properties: {name: made, save_private_key: true}}
  random: {type: OS::Heat::RandomString}
  server:
    type: OS::Nova::Server
    properties:
      image: debian
      flavor: m1.small
      user_data:
        str_replace: {template: {get_file: boot.sh}, params: {WORD: {get_param: password}}}
  disk: {type: OS::Cinder::Volume, properties: {size: 1}}
  mount:
    type: OS::Cinder::VolumeAttachment
    properties: {volume_id: {get_resource: disk}, instance_uuid: {get_resource: server}}
  group:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: size}
      resource_def: {type: OS::Heat::Value, properties: {value: "member %index%"}}
outputs:
  password: {value: {get_param: password}}
  random: {value: {get_attr: [random, value]}}
  address: {value: {get_attr: [server, first_address]}}
"""
BOOT = "#!/bin/sh\necho WORD > /root/word\n"

CLOUDFORMATION = """
Parameters:
  Password: {Type: String, NoEcho: true}
Resources:
  Server:
    Type: AWS::EC2::Instance
    Properties: {ImageId: debian, UserData: {"Fn::Base64": !Sub "#!/bin/sh\\necho ${Password}"}}
  Address: {Type: AWS::EC2::EIP, Properties: {InstanceId: !Ref Server}}
Outputs:
  Password: {Value: !Ref Password}
  Address: {Value: !Ref Address, Export: {Name: !Sub "${AWS::StackName}-address"}}
"""

TOSCA = """
tosca_definitions_version: tosca_simple_yaml_1_0
topology_template:
  inputs:
    password: {type: string}
  node_templates:
    server:
      type: tosca.nodes.Compute
      capabilities:
        host: {properties: {num_cpus: 1, mem_size: 512 MB}}
  outputs:
    password: {value: {get_input: password}}
    address: {value: {get_attribute: [server, private_address]}}
"""

FAILING = """
heat_template_version: 2021-04-16
resources:
  fine: {type: OS::Cinder::Volume, properties: {size: 1}}
  doomed: {type: OS::Nova::Server, properties: {name: doomed, image: debian, flavor: m1.small}}
"""

HANDLE = """
Outputs:
  Url: {Value: !Ref Handle}
Resources:
  Handle: {Type: AWS::CloudFormation::WaitConditionHandle}
"""
WAIT = """\
  Wait:
    Type: AWS::CloudFormation::WaitCondition
    Properties: {Handle: !Ref Handle, Timeout: 43200, Count: 2}
"""

FLAVORS = "g1.lab: {ram: 2048, vcpus: 2, disk: 10, properties: {tier: lab}}"

STATES = """
data:
  cloud.volume_present: [provider: simulator, size: 10]
data-on-web:
  cloud.volume_attached: [name: data, server_name: web-1, require: [cloud: data]]
"""
