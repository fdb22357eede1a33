"""What a provider does to a node: start, stop, reboot, image, destroy and discover."""
