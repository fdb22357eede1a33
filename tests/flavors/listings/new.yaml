- Disk: 1
  Ephemeral: 0
  ID: '1'
  Is Public: true
  Name: m1.tiny
  Properties: {}
  RAM: 512
  RXTX Factor: 1.0
  Swap: 0
  VCPUs: 1
- Disk: 40
  Ephemeral: 10
  ID: '042'
  Is Public: false
  Name: "g1.gr\xF6\xDFe"
  Properties:
    hw:cpu_policy: dedicated
    note: it's
    pci_passthrough:alias: a1:2, a2:1
  RAM: 16384
  RXTX Factor: 1.5
  Swap: 1024
  VCPUs: 8
