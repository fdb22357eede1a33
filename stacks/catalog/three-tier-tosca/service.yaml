tosca_definitions_version: tosca_simple_yaml_1_3

description: >
  A web application on one node shows a row from a database on another. Puppet sets up the database
  server, Ansible the web server, and scripts do the rest. It needs no internet.

imports:
  - types.yaml

topology_template:
  inputs:
    message:
      type: string
      description: The row in the database.
      default: Hello from the data node
    title:
      type: string
      description: The heading of the page.
      default: Guest book

  node_templates:
    app:
      type: stackyard.nodes.GuestBook
      properties:
        title: {get_input: title}
      requirements:
        - host: web_server
        - database:
            node: database
            relationship: app_to_database

    web_server:
      type: stackyard.nodes.WebServer
      capabilities:
        data_endpoint:
          properties: {port: 80, network_name: PUBLIC}
      requirements:
        - host: web_node

    database:
      type: stackyard.nodes.Messages
      properties:
        name: messages
        message: {get_input: message}
      capabilities:
        database_endpoint:
          properties: {port: 8000}
      requirements:
        - host: database_server

    database_server:
      type: stackyard.nodes.DatabaseServer
      properties:
        port: 8000
      requirements:
        - host: data_node

    web_node: &node
      type: Compute
      capabilities:
        host:
          properties: {num_cpus: 1, mem_size: 512 MB, disk_size: 1 GB}
        os:
          properties: {type: linux, distribution: debian}

    data_node: *node

  relationship_templates:
    app_to_database:
      type: ConnectsTo
      interfaces:
        Configure:
          operations:
            pre_configure_source:
              implementation: scripts/connect.sh
              inputs:
                address: {get_attribute: [data_node, private_address]}
                port: {get_property: [TARGET, database_endpoint, port]}
                database: {get_property: [TARGET, name]}

  outputs:
    url:
      description: The page.
      value: {concat: ["http://", {get_attribute: [web_node, public_address]}, "/"]}
    data_address:
      description: The database's node. Its port admits only private addresses.
      value: {get_attribute: [data_node, private_address]}
