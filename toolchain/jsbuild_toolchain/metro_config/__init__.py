"""The app's Metro config: finding it, evaluating it, and calling the functions in it."""
