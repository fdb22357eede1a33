"""Whatever a page does, the API does too, unless there is a reason here."""

from project import urls
from project.api.openapi import document

# By a page's URL name. An operation goes by the end of its id, which must fit only one.
OPERATIONS = {
    "home": "list_networks",
    "account-tokens": "list_tokens create_token",
    "account-token-revoke": "revoke_token",
    "access-keys": "list_access_keys",
    "access-key-new": "create_access_key",
    "access-key-revoke": "revoke_access_key",
    "members": "list_members set_member",
    "member-remove": "remove_member",
    "invitations": "list_invitations invite",
    "invitation-revoke": "revoke_invitation",
    "audit": "audit_trail",
    "network": "show_overview",
    "overview": "show_overview",
    "overview-concern": "list_concerns",
    "search": "search_network",
    "workers": "show_workers",
    "jobs": "list_jobs",
    "job": "show_job list_job_events show_timeline",
    "job-log": "download_log",
    "job-cancel": "cancel_job",
    "providers": "list_providers list_drivers",
    "provider": "show_provider list_aliases set_alias list_retained",
    "provider-add": "add_provider",
    "provider-edit": "change_provider",
    "provider-remove": "remove_provider",
    "provider-refresh": "refresh_provider",
    "alias-remove": "remove_alias",
    "retained": "destroy_retained",
    "keys": "list_keys add_key",
    "key-download": "download_private_key",
    "key-remove": "remove_key",
    "volumes": "list_volumes",
    "addresses": "list_addresses",
    "nodes": "list_nodes",
    "matches": "list_nodes",
    "node": "show_node show_boot_log show_facts show_ssh_command",
    "node-act": "start_nodes stop_nodes reboot_nodes make_image destroy_nodes",
    "node-forget": "forget_nodes",
    "images": "list_images",
    "image-remove": "remove_image",
    "discover": "list_providers",
    "discovered": "actions_discover list_discovered",
    "take-in": "take_in",
    "batches": "list_batches",
    "batch-new": "batch_command batch_script batch_upload batch_download batch_authorize"
    " batch_revoke batch_facts",
    "batch": "show_batch",
    "batch-output": "show_batch",
    "batch-again": "run_again",
    "batch-file": "fetched_file",
    "groups": "list_groups add_to_group",
    "group": "list_groups list_nodes add_to_group",
    "group-take-out": "take_out_of_group",
    "group-delete": "delete_group",
    "node-groups": "set_node_groups",
    "inventory": "show_inventory",
    **dict.fromkeys(
        ("settings", "group-settings", "node-settings", "provider-settings"),
        "show_settings set_settings",
    ),
    **dict.fromkeys(("attach", "node-attach"), "list_attachments attach detach"),
    "export": "export_network",
    **dict.fromkeys(("import", "import-apply"), "import_network"),
    "machines-import": "machines_add",
    "machine": "machines_show",
    "machine-login": "set_login",
    "machine-test": "machines_test",
    "machine-accept-key": "accept_key",
    "machine-leasable": "set_terms",
    "machine-release": "release",
    "provisioning": "show_setup",
    "node-add": "add_node",
    "provision": "provision",
    "node-stages": "stages provision",
    "bootstrap-script": "set_script",
    "run-list": "set_run_list",
    "source": "set_repository provisioning_upload",
    "source-remove": "remove_source",
    "profiles": "list_profiles",
    "profile": "show_profile launch",
    **dict.fromkeys(("profile-new", "profile-edit"), "set_profile"),
    **dict.fromkeys(("profile-import", "profile-import-apply"), "import_profiles"),
    "profile-remove": "remove_profile",
    "states": "list_state_runs run_states",
    "state-run": "show_state_run",
    "state-apply": "apply_preview",
    # Each of these buttons runs one state.
    **dict.fromkeys(
        ("volume-new", "volume-attach", "volume-detach", "volume-delete", "node-attach-volume"),
        "run_states",
    ),
    "catalog": "list_templates list_shipped_templates show_shipped_template",
    "catalog-template": "list_versions",
    "catalog-version": "show_version",
    "catalog-diff": "compare_versions",
    "catalog-save": "save_version",
    "catalog-edit": "show_version check_template save_version",
    "catalog-remove": "remove_version",
    "editor": "show_stack_template check_template",
    "draft": "check_template",
    "draft-parameters": "check_template plan_stack compare_plan",
    **dict.fromkeys(("stack-new", "stack-update"), "plan_stack deploy_stack"),
    "plan": "show_job",
    "plan-again": "set_alias plan_stack",
    "plan-deploy": "deploy_plan",
    "plan-translation": "show_plan_translation translate_template",
    "plan-graph": "show_plan_graph",
    "stacks": "list_stacks",
    **dict.fromkeys(("stack", "stack-reveal"), "show_stack"),
    "stack-events": "list_events",
    "stack-graph": "show_stack_graph",
    "stack-template": "show_stack_template",
    "stack-translation": "show_stack_translation",
    "stack-revisions": "list_revisions",
    "stack-diff": "compare_revisions",
    "stack-return": "plan_return return_to_revision",
    "stack-retry": "plan_retry retry_stack",
    "stack-rollback": "plan_rollback roll_back",
    "stack-delete": "plan_deletion delete_stack",
    "stack-scale": "plan_scaling scale_stack",
    "stack-cancel": "cancel_stack",
    "stack-protect": "protect_stack",
    "stack-drift": "show_drift",
    "stack-drift-check": "check_drift",
    "stack-drift-schedule": "schedule_drift_checks",
}
REASONS = {
    "A token must not be able to take over the account that it stands for.": """
        account_login account_logout account_inactive account_reauthenticate
        account_change_password account_set_password mfa_index mfa_authenticate mfa_reauthenticate
        mfa_activate_totp mfa_deactivate_totp mfa_view_recovery_codes mfa_generate_recovery_codes
        mfa_download_recovery_codes""",
    "Whoever is invited has no token yet.": "join",
    "It is a WebSocket for a person to type at. Programs run batches.": "terminal",
    "It only leads from a box to a place in a page.": """
        stack-graph-resource stack-graph-line plan-graph-line""",
    "Django's own site makes users and networks, and a token must make no user.": "admin",
    "It is itself for programs.": "api api-manual openapi cloudformation health metrics",
}


def pages(patterns):
    for each in patterns:
        if not hasattr(each, "url_patterns"):
            yield each.name
        else:
            yield from [each.app_name] if each.app_name else pages(each.url_patterns)


def test_every_page_has_operations_or_a_reason():
    excused = " ".join(REASONS.values()).split()
    known = {"api" if name == "ninja" else name for name in pages(urls.urlpatterns) if name}
    assert sorted([*OPERATIONS, *excused]) == sorted(known)


def test_every_operation_in_the_table_exists():
    ids = [each["operationId"] for path in document()["paths"].values() for each in path.values()]
    for name in " ".join(OPERATIONS.values()).split():
        assert sum(f"_{each}".endswith(f"_{name}") for each in ids) == 1, name
