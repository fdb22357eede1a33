tosca_definitions_version: tosca_simple_yaml_1_3

node_types:
  stackyard.nodes.GuestBook:
    derived_from: WebApplication
    properties:
      title: {type: string}
    requirements:
      - database:
          capability: tosca.capabilities.Endpoint.Database
          node: Database
          relationship: ConnectsTo
    interfaces:
      Standard:
        operations:
          create: scripts/app.sh
          configure:
            implementation: scripts/title.sh
            inputs:
              title: {type: string, default: {get_property: [SELF, title]}}

  stackyard.nodes.WebServer:
    derived_from: WebServer
    interfaces:
      Standard:
        operations:
          create: playbooks/web_server.yaml
          stop: scripts/stop.sh

  stackyard.nodes.Messages:
    derived_from: Database
    properties:
      message: {type: string}
    interfaces:
      Standard:
        operations:
          configure:
            implementation: scripts/row.sh
            inputs:
              database: {type: string, default: {get_property: [SELF, name]}}
              message: {type: string, default: {get_property: [SELF, message]}}

  stackyard.nodes.DatabaseServer:
    derived_from: DBMS
    interfaces:
      Standard:
        operations:
          create:
            implementation: manifests/database_server.pp
            inputs:
              port: {type: integer, default: {get_property: [SELF, port]}}
          stop: scripts/stop.sh
