"""Settings, and what both apps stand on: networks, jobs and documents."""
