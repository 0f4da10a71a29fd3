// Follows create_nodes and set_properties.
RETURN collect(original), collect(id(created))
