"""What Stackyard makes of the options of salt-cloud's EC2 and OpenStack drivers."""


def _each(table: dict[str, str]) -> dict[str, str]:
    return {name: meaning for meaning, names in table.items() for name in names.split()}


SYNONYMS = _each(
    {
        "provider": "cloud_provider",
        "flavor": "size",
        "region": "location compute_region region_name",
        "user": "ssh_username",
        "key": "keyname key_name ssh_keyname ssh_key_name",
        "user_data": "userdata",
        "networks": "network nics network_interfaces",
        "subnets": "subnetid subnetname",
        "security_groups": "securitygroup securitygroupid securitygroupname",
        "zone": "availability_zone",
        "instance_profile": "iam_profile",
        "tags": "tag metadata meta",
    }
)

WITHOUT_EFFECT = _each(
    {
        "Stackyard installs no Salt. Nodes are set up by the run lists of their groups.": """
            deploy script script_args script_env deploy_command minion master make_master
            make_minion make_syndic grains start_action sync_after_install keep_tmp tmp_dir
            force_minion_config keysize preseed_minion_keys win_installer salt_interface
            file_transport update_cachedir diff_cache_events cache_event_strip_fields""",
        "Stackyard signs in with its own key, and reads no file of its host.": """
            ssh_key_file private_key key_filename password ssh_password sudo sudo_password tty
            ssh_interface ssh_agent ssh_port protocol ignore_cidr display_ssh_output delete_sshkeys
            change_password known_hosts_file ssh_gateway ssh_gateway_port ssh_gateway_username
            ssh_gateway_private_key ssh_gateway_password ssh_gateway_command""",
        "Stackyard decides how long it waits.": """
            ssh_timeout ssh_connect_timeout wait_for_ip_timeout wait_for_ip_interval
            wait_for_passwd_timeout wait_for_passwd_maxtries timeout wait
            win_deploy_auth_retries win_deploy_auth_retry_delay wait_for_fun_timeout
            wait_for_ip_interval_multiplier wait_for_spot_timeout wait_for_spot_interval
            wait_for_spot_interval_multiplier wait_for_spot_max_failures""",
        "A node's own disk goes with it, and attached volumes stay.": """
            del_root_vol_on_destroy del_all_vols_on_destroy del_all_vol_on_destroy
            delvol_on_destroy""",
        "That is left to the provider.": "rename_on_destroy ebs_optimized config_drive",
        "A node gets its name when it is launched.": "name profile",
    }
)

NEEDS_A_TEMPLATE = _each(
    {
        "A profile makes no disks. Use volume states, or a template.": """
            volumes block_device_mappings block_device_mapping block_device_mapping_v2 block_device
            boot_from_volume boot_volume volume_size terminate_volume ephemeral swap""",
        "Use public, or a template with a public address.": "auto_ip ips ip_pool floating_ip",
        "A profile's nodes are ordinary ones, placed by the provider.": """
            spot_config tenancy placementgroup scheduler_hints group termination_protection""",
    }
)
"""An import keeps these, and they stop only the launches of the profiles that have them."""

NOT_HONOURED = NEEDS_A_TEMPLATE | _each(
    {
        "Stackyard reads no file of its host. Put the text itself in user_data.": "userdata_file",
        "Stackyard reads no file of its host. Attach the files to the network.": "files file_map",
        "Credentials and endpoints belong to the provider.": """
            id role_arn driver endpoint service_url auth apikey identity_url tenant""",
        "Salt's own configuration means nothing here.": "opts",
        "Put the finished text in user_data.": "userdata_template inline_script preflight_cmds",
    }
)

INTERFACE = _each(
    {
        "networks": "fixed net-id net-name",
        "subnets": "SubnetId SubnetName",
        "security_groups": "SecurityGroupId",
        "public": "AssociatePublicIpAddress",
    }
)
"""The keys of an item of `networks`, `nics` or `network_interfaces`."""

USUAL_INTERFACE = {
    "DeviceIndex": 0,
    "PrivateIpAddresses": [{"Primary": True}],
    "SourceDestCheck": True,
    "allocate_new_eip": False,
    "delete_interface_on_terminate": True,
}
"""What such an item may say besides, since it is so anyway."""

_NO_TEXT = {"public", *WITHOUT_EFFECT, *NOT_HONOURED}


def takes_text(path: tuple[str | int, ...]) -> bool:
    """Whether what stands at an option, or below it, is used as text."""
    match path:
        case (option, *_) if option in _NO_TEXT:
            return False
        case (_, int(), str(key), *_):
            return INTERFACE.get(key, "public") != "public"
    return True
