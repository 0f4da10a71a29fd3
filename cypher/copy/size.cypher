RETURN COUNT { () }, COUNT { ()-[]->() }
