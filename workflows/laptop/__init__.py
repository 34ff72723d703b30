"""`qrelsmith judge`: one person fills the holes of some runs, from files to a file."""
