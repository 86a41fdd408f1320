"""Records of any other layout: which field has which role, and reading them as examples."""
