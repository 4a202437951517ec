"""What each menu offers."""
