AWSTemplateFormatVersion: "2010-09-09"
Description: >-
  Two nodes that cfn-init sets up: one serves a page with a row from the other's database. Change
  Heading or Message, and only that node's hook runs. Needs no internet.

Parameters:
  Heading:
    Type: String
    Description: The page's heading. Only the web node's metadata reads it.
    Default: It works
  Message:
    Type: String
    Description: The row in the database. Only the data node's metadata reads it.
    Default: Hello from the data node
  KeyName:
    Type: AWS::EC2::KeyPair::KeyName
    Description: The key pair with which you sign in to the web node over SSH.
    Default: default
  ImageId:
    Type: String
    Description: An image with python3 and curl.
    Default: debian
  InstanceType:
    Type: String
    Description: The size of both nodes.
    Default: t3.nano

Resources:
  WebGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: SSH and HTTP from anywhere
      SecurityGroupIngress:
        - {IpProtocol: tcp, FromPort: 22, ToPort: 22, CidrIp: 0.0.0.0/0}
        - {IpProtocol: tcp, FromPort: 80, ToPort: 80, CidrIp: 0.0.0.0/0}

  # On a cloud, hooks run over SSH. The plan then offers the rule to add here.
  DataGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: The data port, from web nodes only
      SecurityGroupIngress:
        - IpProtocol: tcp
          FromPort: 8000
          ToPort: 8000
          SourceSecurityGroupId: !GetAtt WebGroup.GroupId

  DataNode:
    Type: AWS::EC2::Instance
    # The node is complete only when its cfn-signal has come.
    CreationPolicy:
      ResourceSignal: {Timeout: PT10M}
    Metadata:
      AWS::CloudFormation::Init:
        configSets:
          default: [hooks, {ConfigSet: update}]
          update: [database]
        hooks:
          files:
            /etc/cfn/cfn-hup.conf:
              content: !Sub |
                [main]
                stack=${AWS::StackName}
                region=${AWS::Region}
            /etc/cfn/hooks.d/update.conf:
              content: !Sub |
                [update-database]
                triggers=post.update
                path=Resources.DataNode.Metadata.AWS::CloudFormation::Init
                action=/opt/aws/bin/cfn-init --stack ${AWS::StackName} --resource DataNode -c update
          services:
            sysvinit:
              cfn-hup: {enabled: true, ensureRunning: true}
        database:
          users:
            data: {homeDir: /srv/data}
          files:
            /srv/data/store.py:
              content: |
                import os, sqlite3
                with sqlite3.connect("/srv/data/site.db") as db:
                    db.execute("create table if not exists messages (id integer primary key, text)")
                    db.execute("replace into messages values (1, ?)", [os.environ["MESSAGE"]])
            /srv/data/serve.py:
              content: |
                import sqlite3
                from http.server import BaseHTTPRequestHandler, HTTPServer

                class Row(BaseHTTPRequestHandler):
                    def do_GET(self):
                        db = sqlite3.connect("/srv/data/site.db")
                        [text] = db.execute("select text from messages where id = 1").fetchone()
                        self.send_response(200)
                        self.end_headers()
                        self.wfile.write(text.encode())

                HTTPServer(("", 8000), Row).serve_forever()
            /etc/systemd/system/data.service:
              content: |
                [Service]
                User=data
                ExecStart=/usr/bin/python3 /srv/data/serve.py
                Restart=always
                [Install]
                WantedBy=multi-user.target
          commands:
            1-store-the-row:
              command: [/usr/bin/python3, /srv/data/store.py]
              env: {MESSAGE: !Ref Message, LANG: C.UTF-8}
            2-serve-as-a-service:
              test: test -d /run/systemd/system
              command: systemctl enable --now data
            2-serve-without-systemd:
              test: "! test -d /run/systemd/system && ! pgrep -f /srv/data/serve.py"
              command: setsid runuser -u data -- python3 /srv/data/serve.py >/var/log/data.log 2>&1 &
    Properties:
      ImageId: !Ref ImageId
      InstanceType: !Ref InstanceType
      KeyName: !Ref KeyName
      SecurityGroupIds: [!GetAtt DataGroup.GroupId]
      UserData:
        Fn::Base64: !Sub |
          #!/bin/sh
          /opt/aws/bin/cfn-init --stack ${AWS::StackName} --resource DataNode --region ${AWS::Region}
          /opt/aws/bin/cfn-signal -e $? --stack ${AWS::StackName} --resource DataNode --region ${AWS::Region}

  WebNode:
    Type: AWS::EC2::Instance
    CreationPolicy:
      ResourceSignal: {Timeout: PT10M}
    Metadata:
      AWS::CloudFormation::Init:
        configSets:
          default: [hooks, {ConfigSet: update}]
          update: [site, check]
        hooks:
          files:
            /etc/cfn/cfn-hup.conf:
              content: !Sub |
                [main]
                stack=${AWS::StackName}
                region=${AWS::Region}
            /etc/cfn/hooks.d/update.conf:
              content: !Sub |
                [update-site]
                triggers=post.update
                path=Resources.WebNode.Metadata.AWS::CloudFormation::Init
                action=/opt/aws/bin/cfn-init --stack ${AWS::StackName} --resource WebNode -c update
          services:
            sysvinit:
              cfn-hup: {enabled: true, ensureRunning: true}
        site:
          files:
            # A map is written as JSON. Reading DataNode's address makes this node wait for it.
            /srv/web/settings.json:
              content:
                heading: !Ref Heading
                database: !Sub http://${DataNode.PrivateIp}:8000/
            /srv/web/serve.py:
              content: |
                import json
                from html import escape
                from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
                from urllib.request import ProxyHandler, build_opener

                class Page(BaseHTTPRequestHandler):
                    def do_GET(self):
                        with open("/srv/web/settings.json") as file:
                            settings = json.load(file)
                        try:
                            direct = build_opener(ProxyHandler({}))
                            row = direct.open(settings["database"], timeout=3).read().decode()
                        except OSError:
                            return self.send_error(502, "The data node does not answer")
                        self.send_response(200)
                        self.send_header("Content-Type", "text/html; charset=utf-8")
                        self.end_headers()
                        page = "<!doctype html><title>cfn-init</title><h1>%s</h1><p>%s</p>"
                        self.wfile.write((page % (escape(settings["heading"]), escape(row))).encode())

                ThreadingHTTPServer(("", 80), Page).serve_forever()
            /etc/systemd/system/web.service:
              content: |
                [Service]
                ExecStart=/usr/bin/python3 /srv/web/serve.py
                Restart=always
                [Install]
                WantedBy=multi-user.target
          commands:
            serve-as-a-service:
              test: test -d /run/systemd/system
              command: systemctl enable --now web
            serve-without-systemd:
              test: "! test -d /run/systemd/system && ! pgrep -f /srv/web/serve.py"
              command: setsid python3 /srv/web/serve.py >/var/log/web.log 2>&1 &
        check:
          commands:
            page-answers:
              command: >-
                curl -fsS -o /dev/null --noproxy '*' --retry 60 --retry-delay 1 --retry-connrefused
                http://127.0.0.1/
    Properties:
      ImageId: !Ref ImageId
      InstanceType: !Ref InstanceType
      KeyName: !Ref KeyName
      SecurityGroupIds: [!GetAtt WebGroup.GroupId]
      UserData:
        Fn::Base64: !Sub |
          #!/bin/sh
          /opt/aws/bin/cfn-init --stack ${AWS::StackName} --resource WebNode --region ${AWS::Region}
          /opt/aws/bin/cfn-signal -e $? --stack ${AWS::StackName} --resource WebNode --region ${AWS::Region}

Outputs:
  URL:
    Description: The page.
    Value: !Sub http://${WebNode.PublicIp}/
  DataAddress:
    Description: The data node, which only the web node can reach.
    Value: !GetAtt DataNode.PrivateIp
