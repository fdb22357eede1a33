parameters:
