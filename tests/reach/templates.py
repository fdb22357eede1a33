from tests.fixtures.templates import attr, ref, resource


def ssh_from(cidr, **more):
    rule = {"protocol": "tcp", "port_range_min": 22, "port_range_max": 22}
    return rule | ({"remote_ip_prefix": cidr} if cidr else {}) | more


def firewall(*rules):
    return resource("OS::Neutron::SecurityGroup", {"rules": list(rules)})


def signalling(script, handle="handle"):
    """In the script, SIGNAL is the command that signals."""
    return {"str_replace": {"template": script, "params": {"SIGNAL": attr(handle, "curl_cli")}}}


def node(user_data, group="firewall", **more):
    usual = {"image": "debian", "flavor": "m1.tiny", "user_data_format": "RAW"}
    groups = {"security_groups": [ref(group)]} if group else {}
    return resource("OS::Nova::Server", usual | groups | {"user_data": user_data} | more)
