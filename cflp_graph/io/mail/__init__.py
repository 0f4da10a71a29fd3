"""From stored mail to who wrote to whom. `formats.mail` puts these steps together."""
