AWSTemplateFormatVersion: "2010-09-09"
Description: >-
  Two nodes: one serves a page with data that it fetches from the other. Needs no internet.

Parameters:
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

  # The rule names a group instead of addresses, so it holds for any web node, now or later.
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
    Properties:
      ImageId: !Ref ImageId
      InstanceType: !Ref InstanceType
      KeyName: !Ref KeyName
      SecurityGroupIds: [!GetAtt DataGroup.GroupId]
      UserData:
        Fn::Base64: |
          #!/bin/sh
          set -eu
          mkdir -p /srv/data
          echo "Hello from the data node $(uname -n)" >/srv/data/message

          # As a service it comes back after a restart. Without systemd, it just runs.
          command='/usr/bin/python3 -m http.server 8000 --directory /srv/data'
          if [ -d /run/systemd/system ]; then
            printf '[Service]\nExecStart=%s\nRestart=always\n[Install]\nWantedBy=multi-user.target\n' \
              "$command" >/etc/systemd/system/data.service
            systemctl enable --now --no-block data
          else
            setsid $command >/var/log/data.log 2>&1 &
          fi

  # Reading DataNode's address makes this node wait for that one.
  WebNode:
    Type: AWS::EC2::Instance
    Properties:
      ImageId: !Ref ImageId
      InstanceType: !Ref InstanceType
      KeyName: !Ref KeyName
      SecurityGroupIds: [!GetAtt WebGroup.GroupId]
      UserData:
        Fn::Base64: !Sub |
          #!/bin/sh
          set -eu
          signal() {
            curl -fsS --noproxy '*' --retry 60 --retry-delay 2 --retry-connrefused \
              -X PUT -H 'Content-Type:' '${PageHandle}' \
              --data-binary "{\"Status\": \"$1\", \"Reason\": \"$2\", \"UniqueId\": \"web\", \"Data\": \"$2\"}"
          }
          trap 'signal FAILURE "The page did not come up. See the boot log."' EXIT

          cat >/srv/web.py <<'END'
          from html import escape
          from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
          from urllib.request import ProxyHandler, build_opener

          class Page(BaseHTTPRequestHandler):
              def do_GET(self):
                  try:
                      direct = build_opener(ProxyHandler(dict()))
                      with direct.open("http://${DataNode.PrivateIp}:8000/message", timeout=3) as answer:
                          message = escape(answer.read().decode())
                  except OSError:
                      return self.send_error(502, "The data node does not answer")
                  self.send_response(200)
                  self.send_header("Content-Type", "text/html; charset=utf-8")
                  self.end_headers()
                  page = "<!doctype html><title>Two nodes</title><h1>It works</h1><p>" + message
                  self.wfile.write(page.encode())

          ThreadingHTTPServer(("", 80), Page).serve_forever()
          END

          # As a service it comes back after a restart. Without systemd, it just runs.
          command='/usr/bin/python3 /srv/web.py'
          if [ -d /run/systemd/system ]; then
            printf '[Service]\nExecStart=%s\nRestart=always\n[Install]\nWantedBy=multi-user.target\n' \
              "$command" >/etc/systemd/system/web.service
            systemctl enable --now --no-block web
          else
            setsid $command >/var/log/web.log 2>&1 &
          fi

          # The page answers 200 only once the data node does.
          curl -fsS --noproxy '*' --retry 120 --retry-delay 1 --retry-max-time 240 --retry-connrefused \
            http://127.0.0.1/
          trap - EXIT
          signal SUCCESS "The page answers."

  # A secret URL, at which the web node reports.
  PageHandle:
    Type: AWS::CloudFormation::WaitConditionHandle

  # The stack is complete only when the report has come, so by then the page answers.
  PageAnswers:
    Type: AWS::CloudFormation::WaitCondition
    DependsOn: WebNode
    Properties:
      Handle: !Ref PageHandle
      Timeout: 300

Outputs:
  URL:
    Description: The page.
    Value: !Sub http://${WebNode.PublicIp}/
  DataAddress:
    Description: The data node, which only the web node can reach.
    Value: !GetAtt DataNode.PrivateIp
