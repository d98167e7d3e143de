"""What Expo's command line, Metro config and Babel preset add to a native bundle."""
