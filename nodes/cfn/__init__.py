"""Stackyard's own cfn-init, cfn-signal, cfn-hup and cfn-get-metadata."""
