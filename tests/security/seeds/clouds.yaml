clouds:
  lab:
    auth:
      auth_url: https://cloud.example.org:5000/v3
      username: ann
      password: sesame
      project_name: lab
      domain_name: Default
    regions: [{name: north}]
    interface: public
    verify: false
    compute_endpoint_override: https://nova.example.org
