"""Moving a whole project to another installation."""
