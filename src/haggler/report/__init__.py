"""Tables, charts, the report page and the viewer."""
