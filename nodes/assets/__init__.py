"""The one crash-safe way to make, change and remove a thing at a provider."""
