"""The types that need no import: those of Simple Profile 1.0 to 1.3, and of the NFV profile.

Where versions differ, this is their union. Names lack their section's prefix, as short names do.
"""

from functools import cache
from typing import Final

from project.documents.document import Document

PREFIXES: Final = {
    "data_types": "tosca.datatypes.",
    "artifact_types": "tosca.artifacts.",
    "capability_types": "tosca.capabilities.",
    "interface_types": "tosca.interfaces.",
    "relationship_types": "tosca.relationships.",
    "node_types": "tosca.nodes.",
    "group_types": "tosca.groups.",
    "policy_types": "tosca.policies.",
}

_SIMPLE: Final = """
optional:
  - &text {type: string, required: false}
  - &whole {type: integer, required: false}
  - &size {type: scalar-unit.size, required: false}
  - &port {type: PortDef, required: false}
  - &ports {type: range, required: false, constraints: [in_range: [1, 65535]]}
  - &version {type: version, required: false}
  - &credential {type: Credential, required: false}
  - &list {type: list, required: false}
  - &map {type: map, required: false}
  - &no {type: boolean, default: false}
data_types:
  Root: {}
  json: {derived_from: string}
  xml: {derived_from: string}
  Credential:
    properties:
      {protocol: *text, token_type: {type: string, default: password}, token: {type: string},
       keys: *map, user: *text}
  TimeInterval: {properties: {start_time: {type: timestamp}, end_time: {type: timestamp}}}
  network.NetworkInfo: {properties: {network_name: *text, network_id: *text, addresses: *list}}
  network.PortInfo:
    properties:
      {port_name: *text, port_id: *text, network_id: *text, mac_address: *text, addresses: *list}
  network.PortDef: {derived_from: integer, constraints: [in_range: [1, 65535]]}
  network.PortSpec:
    properties:
      protocol: {type: string, default: tcp, constraints: [valid_values: [udp, tcp, igmp, icmp]]}
      <<: {target: *port, target_range: *ports, source: *port, source_range: *ports}
artifact_types:
  Root: {}
  File: {}
  Deployment: {}
  Deployment.Image: {derived_from: Deployment}
  Deployment.Image.VM: {derived_from: Deployment.Image}
  Deployment.Image.VM.ISO: {derived_from: Deployment.Image.VM}
  Deployment.Image.VM.QCOW2: {derived_from: Deployment.Image.VM}
  Deployment.Image.Container.Docker: {derived_from: Deployment.Image}
  Implementation: {}
  Implementation.Bash: {derived_from: Implementation}
  Implementation.Python: {derived_from: Implementation}
  template: {}
  AnsibleGalaxy.role: {}
capability_types:
  Root: {}
  Node: {}
  Container:
    properties:
      name: *text
      num_cpus: {<<: *whole, constraints: [greater_or_equal: 1]}
      cpu_frequency: {type: scalar-unit.frequency, required: false}
      <<: {disk_size: *size, mem_size: *size}
  Compute: {derived_from: Container}
  Container.Docker:
    derived_from: Container
    properties:
      {version: *list, publish_all: *no, publish_ports: *list, expose_ports: *list,
       volumes: *list, host_id: *text, volume_id: *text}
  Network: {properties: {name: *text}}
  Storage: {properties: {name: *text}}
  Endpoint:
    properties:
      protocol: {type: string, default: tcp}
      network_name: {type: string, default: PRIVATE}
      initiator:
        {type: string, default: source, constraints: [valid_values: [source, target, peer]]}
      ports: {<<: *map, entry_schema: PortSpec}
      <<: {port: *port, secure: *no, url_path: *text, port_name: *text}
    attributes: {ip_address: *text}
  Endpoint.Public:
    derived_from: Endpoint
    properties: {network_name: {default: PUBLIC}, floating: *no, dns_name: *text}
  Endpoint.Admin: {derived_from: Endpoint, properties: {secure: {default: true}}}
  Endpoint.Database: {derived_from: Endpoint}
  Attachment: {}
  OperatingSystem:
    properties: {architecture: *text, type: *text, distribution: *text, version: *version}
  Scalable:
    properties:
      min_instances: {type: integer, default: 1}
      max_instances: {type: integer, default: 1}
      default_instances: *whole
  network.Bindable: {derived_from: Node}
  network.Linkable: {derived_from: Node}
interface_types:
  Root: {}
  node.lifecycle.Standard: {create: , configure: , start: , stop: , delete: }
  relationship.Configure:
    {pre_configure_source: , pre_configure_target: , post_configure_source: ,
     post_configure_target: , add_target: , add_source: , target_changed: , remove_target: ,
     remove_source: }
relationship_types:
  Root:
    attributes: &identity {tosca_id: *text, tosca_name: *text, state: *text}
    interfaces: {Configure: {type: Configure}}
  DependsOn: {}
  HostedOn: {}
  ConnectsTo: {properties: {credential: *credential}}
  RoutesTo: {derived_from: ConnectsTo}
  AttachesTo:
    properties: {location: {type: string, constraints: [min_length: 1]}, device: *text}
  network.LinksTo: {derived_from: DependsOn}
  network.BindsTo: {derived_from: DependsOn}
node_types:
  Root:
    attributes: *identity
    capabilities: {feature: Node}
    requirements: [dependency: {capability: Node, relationship: DependsOn}]
    interfaces: {Standard: {type: Standard}}
  Abstract.Compute: {capabilities: {host: Compute}}
  Compute:
    derived_from: Abstract.Compute
    attributes: {private_address: *text, public_address: *text, networks: *map, ports: *map}
    capabilities:
      {os: OperatingSystem, endpoint: Endpoint.Admin, scalable: Scalable, binding: Bindable}
    requirements: [local_storage: {capability: Attachment, relationship: AttachesTo}]
  SoftwareComponent:
    properties: {component_version: *version, admin_credential: *credential}
    requirements: &hosted [host: {capability: Container, relationship: HostedOn}]
  WebServer:
    derived_from: SoftwareComponent
    capabilities: {data_endpoint: Endpoint, admin_endpoint: Endpoint.Admin, host: Compute}
  WebApplication:
    properties: {context_root: *text}
    capabilities: {app_endpoint: Endpoint}
    requirements: *hosted
  DBMS:
    derived_from: SoftwareComponent
    properties: {root_password: *text, port: *whole}
    capabilities: {host: Compute}
  Database:
    properties: {name: *text, port: *whole, user: *text, password: *text}
    capabilities: {database_endpoint: Endpoint.Database}
    requirements: *hosted
  Abstract.Storage: {properties: {name: *text, size: *size}}
  Storage.ObjectStorage:
    derived_from: Abstract.Storage
    properties: {maxsize: *size}
    capabilities: {storage_endpoint: Endpoint}
  Storage.BlockStorage:
    derived_from: Abstract.Storage
    properties:
      {size: {constraints: [greater_or_equal: 1 MB]}, volume_id: *text, snapshot_id: *text}
    capabilities: {attachment: Attachment}
  Container.Runtime:
    derived_from: SoftwareComponent
    capabilities: {host: Compute, scalable: Scalable}
  Container.Application:
    requirements:
      - host: {capability: Container, relationship: HostedOn}
      - storage: {capability: Storage}
      - network: {capability: Endpoint}
  Container.Application.Docker: {derived_from: Container.Application}
  LoadBalancer:
    properties: {algorithm: *text}
    capabilities: {client: Endpoint.Public}
    requirements: [application: {capability: Endpoint, relationship: RoutesTo}]
  network.Network:
    properties:
      ip_version: {type: integer, default: 4, constraints: [valid_values: [4, 6]]}
      dhcp_enabled: {type: boolean, default: true}
      <<: {cidr: *text, start_ip: *text, end_ip: *text, gateway_ip: *text, network_name: *text,
           network_id: *text, segmentation_id: *text, network_type: *text, physical_network: *text}
    capabilities: {link: Linkable}
  network.Port:
    properties:
      order: {type: integer, default: 0, constraints: [greater_or_equal: 0]}
      <<: {ip_address: *text, is_default: *no, ip_range_start: *text, ip_range_end: *text}
    requirements:
      - link: {capability: Linkable, relationship: LinksTo}
      - binding: {capability: Bindable, relationship: BindsTo}
  network.FloatingIP:
    properties: {floating_network: {type: string}, floating_ip_address: *text, port_id: *text}
    requirements: [link: {capability: Linkable, relationship: LinksTo}]
group_types:
  Root: {interfaces: {Standard: {type: Standard}}}
policy_types:
  Root: {}
  Placement: {}
  Placement.Colocate: {derived_from: Placement}
  Placement.Antilocate: {derived_from: Placement}
  Scaling: {}
  Update: {}
  Performance: {}
  Monitoring: {}
  Reservation: {}
"""
_NFV: Final = """
capability_types:
  nfv.VirtualLinkable: {derived_from: Linkable}
  nfv.VirtualBindable: {derived_from: Bindable}
  nfv.HA: {}
  nfv.HA.ActiveActive: {derived_from: nfv.HA}
  nfv.HA.ActivePassive: {derived_from: nfv.HA}
  nfv.Metric: {}
  nfv.Forwarder: {}
relationship_types:
  nfv.VirtualLinksTo: {derived_from: LinksTo}
  nfv.VirtualBindsTo: {derived_from: BindsTo}
  nfv.HA: {}
  nfv.Monitor: {derived_from: ConnectsTo}
  nfv.ForwardsTo: {}
node_types:
  nfv.VNF:
    properties: {id: &text {type: string}, vendor: *text, version: {type: version}}
    requirements: [virtualLink: &link {relationship: nfv.VirtualLinksTo}]
  nfv.VDU:
    derived_from: Compute
    capabilities:
      {high_availability: nfv.HA, virtualbinding: nfv.VirtualBindable,
       monitoring_parameter: nfv.Metric}
    requirements: [high_availability: {relationship: nfv.HA}]
  nfv.CP:
    derived_from: Port
    properties: {type: &optional {type: string, required: false}}
    attributes: {address: *text}
    requirements: [virtualLink: *link, virtualBinding: {relationship: nfv.VirtualBindsTo}]
  nfv.VL:
    derived_from: Network
    properties: {vendor: *text}
    capabilities: {virtual_linkable: nfv.VirtualLinkable}
  nfv.VL.ELine: {derived_from: nfv.VL}
  nfv.VL.ELAN: {derived_from: nfv.VL}
  nfv.VL.ETree: {derived_from: nfv.VL}
  nfv.FP:
    properties: {policy: *optional}
    requirements: [forwarder: {relationship: nfv.ForwardsTo}]
group_types:
  nfv.VNFFG:
    properties:
      {vendor: *text, version: *text, number_of_endpoints: {type: integer},
       dependent_virtual_link: &list {type: list}, connection_point: *list, constituent_vnfs: *list}
"""
BUILT_IN: Final = "(built in)"


@cache
def profile(*, nfv: bool) -> Document:
    return Document(BUILT_IN, (_NFV if nfv else _SIMPLE).encode())
