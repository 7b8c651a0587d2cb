"""What libraries need in order to work in a sandbox with no screen."""
