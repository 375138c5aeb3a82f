import sys

from hudijoin.cli.main import main

sys.exit(main())
