import sys

from qrelsmith_site.cli import main

sys.exit(main())
