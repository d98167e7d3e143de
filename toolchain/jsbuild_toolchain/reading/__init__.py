"""What a finished bundle on disk is made of."""
