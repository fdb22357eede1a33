"""CloudFormation's Query API, for the tools of AWS."""
