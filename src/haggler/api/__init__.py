"""What `import haggler` offers. The command line is a thin layer over it."""
