berth_cleanup_verdicts_total:
- addon
- verdict
- reason
berth_installs:
- addon
- state
- reason
berth_oldest_transition_seconds:
- addon
berth_render_errors_total:
- addon
berth_unprotected_namespaces:
- addon
berth_writes_total:
- addon
- resource
- verb
