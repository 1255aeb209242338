"""From a study file to the negotiations that it asks for."""
