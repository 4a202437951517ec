"""Icons and the bundled models."""
