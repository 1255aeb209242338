"""What goes in each part of the report."""
